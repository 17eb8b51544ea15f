"""What a worker does with a shard. Each function is pure, and sees no file."""

from fidelign.core.alignment import Bead
from fidelign.core.errors import InputError
from fidelign.formats.packed import pack_alignment, pack_blocks, unpack_blocks
from fidelign.formats.readers.table import read_content
from fidelign.jobs.anchors import checked_anchors
from fidelign.jobs.batches.batch import Done, Item
from fidelign.jobs.documents.aligning import Aligning
from fidelign.pairing.profile import describe
from fidelign.pairing.structure import likeness, skeleton
from fidelign.pairing.trial import Trial, assess


def read_shard(settings: tuple[bool, bool], items: list[Item], threads: int) -> list[Done]:
    """From a file's bytes, its profile and its blocks."""
    lines, identify = settings
    done: list[Done] = []
    for (name, named, charset, failure), [data] in items:
        try:
            if failure:
                raise InputError(failure)
            content = read_content(data, name, named, lines, charset)
            done.append((describe(content, identify), pack_blocks(content.blocks)))
        except InputError as error:
            done.append(({"error": str(error)}, b""))
        except Exception as error:  # one strange file must not stop thousands
            done.append(({"error": f"it cannot be read ({error!r})"}, b""))
    return done


def sketch_shard(settings: None, items: list[Item], threads: int) -> list[Done]:
    """From a document's blocks, its sketch."""
    from fidelign.pairing.sketch import sketch

    return [({}, sketch(unpack_blocks(data))) for _, [data] in items]


def align_shard(settings: tuple[Aligning, float], items: list[Item], threads: int) -> list[Done]:
    """From two documents' blocks, their trial and their alignment."""
    aligning, least_structure = settings
    structures, pairs, anchors = [], {}, []
    for number, ((names, (file, beads)), bodies) in enumerate(items):
        source, target = map(unpack_blocks, bodies)
        structures.append(structure := likeness(skeleton(source), skeleton(target)))
        if structure is None or structure >= least_structure or beads:
            pair = aligning.document(0, names[0], source), aligning.document(1, names[1], target)
            pairs[number] = pair
            anchors.append(checked_anchors([Bead(*bead) for bead in beads], pair, file))
    done: list[Done] = [({"trial": Trial(structure)}, b"") for structure in structures]
    alignments = aligning.align(list(pairs.values()), anchors, threads) if pairs else []
    for number, alignment in zip(pairs, alignments, strict=True):
        trial = assess(alignment, structures[number], aligning.languages)
        done[number] = {"trial": trial}, pack_alignment(alignment)
    return done
