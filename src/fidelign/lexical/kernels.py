"""Compiled loops over characters and stems."""

import numpy as np
from numpy.typing import NDArray

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Places, Ragged, Scores

# What a character is to the stemmer.
BREAK, GROUPING, SILENT, PUNCTUATION, DIGIT, LETTER, IDEOGRAPH, SYLLABLE, UNSPACED_LETTER = range(9)
# The kinds of stem. The later three are words, told apart by their capitals or their brackets.
WORD, SHORT_WORD, NUMBER, MARK, NAME, ACRONYM, TAG = range(7)
# What a stem in a sentence is linked to, when not to a stem.
UNLINKED, UNCOUNTED = -1, -2

STEM_LETTERS = 5
MOST_STEMS = 300  # of one sentence. This bounds the work on a line that holds a whole book
_MIX = 0x2545F4914F6CDD1D  # a large odd multiplier, for hashing


@kernel()
def stem_keys(roles: Ids, codes: Ids, starts: Places) -> tuple[Places, Ids, Ids]:
    """Every stem's hash, with its kind in the two low bits, and its first and last character."""
    keys = np.empty(len(roles), np.int64)
    firsts, lasts = np.empty(len(roles), np.int32), np.empty(len(roles), np.int32)
    used = 0
    for sentence in range(len(starts) - 1):
        end = starts[sentence + 1]
        running, key, size, last, before_last, first = BREAK, 0, 0, 0, 0, 0
        for at in range(starts[sentence], end + 1):
            role, code = (int(roles[at]), int(codes[at])) if at < end else (BREAK, 0)
            if role == SILENT:
                continue
            if role == GROUPING and running == DIGIT:
                digits = 0
                while at + digits + 1 < end and roles[at + digits + 1] == DIGIT:
                    digits += 1
                if digits == 3:  # 8,848 and 8.848 are 8848
                    continue
            if role == GROUPING and code:  # a comma, which is telling where it is not in a number
                role = PUNCTUATION
            if role != running:
                if running in (DIGIT, LETTER):
                    kind = NUMBER if running == DIGIT else WORD if size > 3 else SHORT_WORD
                    keys[used], firsts[used], lasts[used] = key * 4 + kind, first, at - 1
                    used += 1
                running, key, size, last, before_last, first = role, 0, 0, 0, 0, at
            if role == DIGIT:
                key = key * 10 + code
            elif role == LETTER:
                if size < STEM_LETTERS and code != last:  # a doubled letter counts once
                    key, size = (key + code) * _MIX, size + 1
            elif role in (IDEOGRAPH, PUNCTUATION):
                keys[used] = code * 4 + (MARK if role == PUNCTUATION else WORD)
                firsts[used] = lasts[used] = at
                used += 1
            elif (role == SYLLABLE and last) or (role == UNSPACED_LETTER and before_last):
                third = before_last if role == UNSPACED_LETTER else 0
                keys[used] = ((third * _MIX + last) * _MIX + code) * 4 + WORD
                firsts[used] = lasts[used] = at
                used += 1
            before_last, last = last, code
    return keys[:used].copy(), firsts[:used], lasts[:used]


@kernel()
def number_stems(keys: Places, starts: Places) -> tuple[Ids, NDArray[np.bool_], Places]:
    """Turn keys into ids from 0. Also says which are new to their sentence, and each id's key."""
    size = 2 * len(keys) + 1
    slots = np.zeros(size, np.int32)  # a hash table of id + 1
    key_of = np.empty(len(keys), np.int64)
    last_seen = np.empty(len(keys), np.int32)
    ids, new = np.empty(len(keys), np.int32), np.zeros(len(keys), np.bool_)
    distinct = 0
    for sentence in range(len(starts) - 1):
        held = 0
        for at in range(starts[sentence], starts[sentence + 1]):
            slot = (((keys[at] * _MIX) >> 33) & 0x7FFFFFFF) * size >> 31
            while slots[slot] and key_of[slots[slot] - 1] != keys[at]:
                slot = slot + 1 if slot + 1 < size else 0
            if not slots[slot]:
                key_of[distinct], last_seen[distinct] = keys[at], -1
                distinct += 1
                slots[slot] = distinct
            ids[at] = slots[slot] - 1
            if last_seen[ids[at]] != sentence and held < MOST_STEMS:
                last_seen[ids[at]], new[at] = sentence, True
                held += 1
    return ids, new, key_of[:distinct].copy()


@kernel()
def invert(bags: Ragged, spans: Places, stems: int) -> Ragged:
    """For each stem, in order, the spans that hold it. A span is a first and an end sentence."""
    values, starts = bags
    found = np.zeros(stems + 1, np.int64)
    rows = np.empty(0, np.int32)
    for filling in range(2):
        last_seen = np.zeros(stems, np.int32)
        # The first pass leaves each stem's end in ``found``; the second walks it back to the start.
        for span in range(len(spans) - 1, -1, -1):
            for at in range(starts[spans[span, 0]], starts[spans[span, 1]]):
                stem = values[at]
                if last_seen[stem] != span + 1:
                    last_seen[stem] = span + 1
                    found[stem] += -1 if filling else 1
                    if filling:
                        rows[found[stem]] = span
        if not filling:
            for stem in range(stems):
                found[stem + 1] += found[stem]
            rows = np.empty(found[stems], np.int32)
    return Ragged(rows, found)


@kernel()
def associate(
    source_beads: Ragged,
    target: Ragged,
    target_spans: Places,
    target_counts: Places,
    x_log_x: NDArray[np.float64],
    threshold: float,
    partners: Ids,
    strengths: Scores,
) -> None:
    """Fill each source stem's row with its strongest partners, by Dunning's log-likelihood ratio.

    ``source_beads`` lists the beads of each source stem.
    """
    values, starts = target
    total = len(target_spans)
    together = np.zeros(len(partners), np.int32)
    last_seen = np.zeros(len(partners), np.int64)
    met = np.empty(len(partners) + 1, np.int32)
    for stem in range(len(partners)):
        own = source_beads.starts[stem + 1] - source_beads.starts[stem]
        if own < 2:
            continue
        count = 0
        for visit in range(source_beads.starts[stem], source_beads.starts[stem + 1]):
            bead = source_beads.values[visit]
            for other in values[starts[target_spans[bead, 0]] : starts[target_spans[bead, 1]]]:
                met[count] = other
                count += together[other] == 0
                together[other] += last_seen[other] != visit + 1
                last_seen[other] = visit + 1
        margin = x_log_x[total] - x_log_x[own] - x_log_x[total - own]
        for other in met[:count]:
            both, theirs = together[other], target_counts[other]
            together[other] = 0
            if both < 2 or both * total <= own * theirs:
                continue
            strength = margin - x_log_x[theirs] - x_log_x[total - theirs] + x_log_x[both]
            strength += x_log_x[own - both] + x_log_x[theirs - both]
            strength += x_log_x[total - own - theirs + both]
            rank = partners.shape[1]
            while strength > threshold and rank > 0 and strength > strengths[stem, rank - 1]:
                rank -= 1
                if rank + 1 < partners.shape[1]:
                    partners[stem, rank + 1] = partners[stem, rank]
                    strengths[stem, rank + 1] = strengths[stem, rank]
                partners[stem, rank], strengths[stem, rank] = other, strength


@kernel()
def link(
    source: Ragged,
    target: Ragged,
    beads: Places,
    partners: Ids,
    strengths: Scores,
    source_links: Ids,
    target_links: Ids,
    counts: Scores,
) -> None:
    """Competitive linking (Melamed 2000): in each bead, the strongest pairs take their stems first.

    A bead is a row of first and end source sentence, then first and end target sentence.
    """
    place = np.zeros(len(partners), np.int64)  # of a stem in the bead's target, plus 1
    suitor = np.zeros(len(partners), np.int64)
    offer = np.zeros(len(partners), np.float32)
    tried = np.zeros(len(source.values), np.int8)
    for bead in range(len(beads)):
        first, end = source.starts[beads[bead, 0]], source.starts[beads[bead, 1]]
        target_first, target_end = target.starts[beads[bead, 2]], target.starts[beads[bead, 3]]
        for at in range(target_first, target_end):
            stem = target.values[at]
            place[stem], suitor[stem], target_links[at] = at + 1, -1, UNLINKED
        for start in range(first, end):
            source_links[start] = UNLINKED
            at = start
            # Each stem asks its partners in turn, and one that is displaced asks its next.
            while at >= 0 and tried[at] < partners.shape[1]:
                other = partners[source.values[at], tried[at]]
                strength = strengths[source.values[at], tried[at]]
                tried[at] += 1
                if other >= 0 and place[other] and (suitor[other] < 0 or strength > offer[other]):
                    offer[other] = strength
                    at, suitor[other] = suitor[other], at
        for at in range(target_first, target_end):
            other = target.values[at]
            if place[other] == at + 1:
                place[other] = 0
                if suitor[other] >= 0:
                    stem = source.values[suitor[other]]
                    source_links[suitor[other]], target_links[at] = other, stem
                    counts[stem, tried[suitor[other]] - 1] += 1
