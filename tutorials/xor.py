"""Lesson 2: features that matter only together. The data is simulated."""

from Orange.preprocess.score import InfoGain

from orangecontrib.discern.interactions import find_interactions
from orangecontrib.discern.score import ReliefScorer
from orangecontrib.discern.tutorials.simulate import load


def main() -> None:
    dials = load("xor")
    gains, scores = InfoGain()(dials), ReliefScorer().rank(dials).scores
    print(f"{'':<8}{'Info. gain':>10}{'Relief':>8}")
    for dial, gain, score in zip(dials.domain.attributes, gains, scores, strict=True):
        print(f"{dial.name:<8}{gain:>10.3f}{score:>8.3f}")
    for pair in find_interactions(dials).real:
        print(f"\n{pair.first} and {pair.second} act together, with strength {pair.strength:.3f}.")


if __name__ == "__main__":
    main()
