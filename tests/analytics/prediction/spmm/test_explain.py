from analytics.prediction.spmm.explain import supported_sequences
from harness.prediction_houses import small_spmm


def test_the_supported_sequences_are_the_literal_ones():
    _, result, literal = small_spmm()
    found = {each.keys: each.support for each in supported_sequences(result, "b")}
    assert found == literal.supports["b"]
