import numpy as np

from analytics.prediction.spmm import sequences
from harness.literal_spmm import sequences_in


def test_a_window_holds_exactly_its_sequences():
    expected = {"A", "B", "C", "AA", "AB", "AC", "BA", "CA", "ABA", "ACA"}
    codes = sequences.codes_in(np.array([0b001, 0b110, 0b001], np.uint8), 3, 4)
    spelled = [
        "".join("ABC"[i] for i in row if i >= 0) for row in sequences.decode_all(3, 4)[codes]
    ]
    assert sorted(spelled) == sorted(expected)
    assert {"".join(s) for s in sequences_in([{"A"}, {"B", "C"}, {"A"}], 4)} == expected
