"""Compiled loops that find a document's nearest neighbours in an inverted index."""

import numpy as np

from fidelign.core.compilation import kernel
from fidelign.lexical.ragged import Ids, Ragged, Scores


@kernel()
def nearest(
    queries: tuple[Ragged, Scores],
    documents: tuple[Ragged, Scores],
    postings: tuple[Ragged, Scores],
    found: Ids,
    similarities: Scores,
) -> None:
    """Fill a row of ``found`` with the best documents for each query.

    The postings, which are cut short, choose them. Their similarities are then found in full.
    """
    totals = np.zeros(len(documents[0].starts) - 1, np.float32)
    touched = np.empty(len(totals), np.int32)
    dense = np.zeros(len(postings[0].starts) - 1, np.float32)
    for query in range(len(found)):
        count = 0
        first, end = queries[0].starts[query], queries[0].starts[query + 1]
        for entry in range(first, end):
            feature = queries[0].values[entry]
            dense[feature] = weight = queries[1][entry]
            for at in range(postings[0].starts[feature], postings[0].starts[feature + 1]):
                document = postings[0].values[at]
                if totals[document] == 0:
                    touched[count] = document
                    count += 1
                totals[document] += weight * postings[1][at] + np.float32(1e-12)
        order = np.argsort(-totals[touched[:count]], kind="mergesort")
        for rank, document in enumerate(touched[order[: found.shape[1]]]):
            total = np.float32(0)
            for at in range(documents[0].starts[document], documents[0].starts[document + 1]):
                total += dense[documents[0].values[at]] * documents[1][at]
            found[query, rank], similarities[query, rank] = document, total
        totals[touched[:count]] = 0
        dense[queries[0].values[first:end]] = 0
