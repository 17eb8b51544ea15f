"""What a worker does with a shard. Each function is pure, and sees no file."""

from fidelign.core.alignment import Alignment, Bead
from fidelign.core.content import Block
from fidelign.core.errors import InputError
from fidelign.formats.packed import pack_alignment, pack_blocks, unpack_blocks
from fidelign.formats.readers.table import read_content
from fidelign.jobs.anchors import checked_anchors
from fidelign.jobs.batches.batch import Done, Item
from fidelign.jobs.documents.aligning import Aligning
from fidelign.pairing.profile import describe
from fidelign.pairing.structure import likeness, skeleton
from fidelign.pairing.template import without_template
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
    return done


def sketch_shard(settings: None, items: list[Item], threads: int) -> list[Done]:
    """From a document's blocks, its sketch."""
    from fidelign.pairing.sketch import sketch

    return [({}, sketch(unpack_blocks(data))) for _, [data] in items]


def align_shard(settings: tuple[Aligning, float], items: list[Item], threads: int) -> list[Done]:
    """From two documents' blocks, their trial and their alignment."""
    aligning, least_structure = settings
    structures, pairs, anchors, named = [], {}, [], {}
    for number, ((names, (file, beads), is_named), bodies) in enumerate(items):
        source, target = map(unpack_blocks, bodies)
        structures.append(structure := likeness(skeleton(source), skeleton(target)))
        if structure is None or structure >= least_structure or beads:
            pair = aligning.document(0, names[0], source), aligning.document(1, names[1], target)
            pairs[number] = pair
            anchors.append(checked_anchors([Bead(*bead) for bead in beads], pair, file))
            if is_named and not beads:
                named[number] = source, target
    done: list[Done] = [({"trial": Trial(structure)}, b"") for structure in structures]
    alignments = aligning.align(list(pairs.values()), anchors, threads) if pairs else []
    bare = _aligned_without_template(aligning, named, threads)
    for number, alignment in zip(pairs, alignments, strict=True):
        trial = assess(alignment, structures[number], aligning.languages, bare.get(number))
        done[number] = {"trial": trial}, pack_alignment(alignment)
    return done


def _aligned_without_template(
    aligning: Aligning, pages: dict[int, tuple[list[Block], list[Block]]], threads: int
) -> dict[int, Alignment]:
    """Those of the pairs whose two sides have one."""
    sides = [without_template([each[side] for each in pages.values()]) for side in (0, 1)]
    pairs = {
        number: (aligning.document(0, "", source), aligning.document(1, "", target))
        for (number, whole), source, target in zip(pages.items(), *sides, strict=True)
        if source is not whole[0] and target is not whole[1]
    }
    found = aligning.align(list(pairs.values()), [], threads) if pairs else []
    return dict(zip(pairs, found, strict=True))
