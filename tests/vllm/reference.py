"""Judges what a server generated, by transformers on the CPU in float32."""

from dataclasses import dataclass

import torch


@dataclass
class Verdict:
    """Differences of log probabilities."""

    # Between the server's and the reference's, for the tokens that the server chose.
    errors: torch.Tensor
    # How far each of those is below the reference's own choice. It is 0 where the two agree.
    gaps: torch.Tensor

    def __str__(self):
        ties = [round(gap, 3) for gap in self.gaps.tolist() if gap > 0]
        return (
            f"{len(self.gaps)} tokens; error at most {self.errors.max():.3f} and "
            f"{self.errors.mean():.4f} on average; the reference chose otherwise at gaps {ties}"
        )


@torch.no_grad()
def log_probabilities(model, prompt, tokens):
    """The reference reads the server's own tokens, so it can judge those after a near tie too."""
    logits = model(torch.tensor([prompt + tokens[:-1]])).logits[0, len(prompt) - 1 :]
    return logits.log_softmax(-1)


def judge(model, server, prompts, count):
    errors, gaps = [], []
    for prompt, choice in zip(prompts, server.complete(prompts, count, logprobs=0), strict=True):
        tokens = choice["token_ids"]
        expected = log_probabilities(model, prompt, tokens)
        chosen = expected[range(count), tokens]
        errors.append((torch.tensor(choice["logprobs"]["token_logprobs"]) - chosen).abs())
        gaps.append(expected.amax(-1) - chosen)
    verdict = Verdict(torch.cat(errors), torch.cat(gaps))
    print(verdict)
    return verdict
