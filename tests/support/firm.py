from paraph.lab.synthetic.samples import SampleSigner

SEEDS = {"ann": 12, "bob": 93, "cy": 38}  # Steady hands.
DESIGN = 3
MANDATE = """
groups = { directors = ["ann", "bob"] }

[[rule]]
up_to = 1000
signed_by = ["anyone"]

[[rule]]
signed_by = ["directors", "directors"]
"""


def people():
    return {name: SampleSigner(seed) for name, seed in SEEDS.items()}


def signed_by(*signers):
    """A plain cheque. Its seed is fixed, so only the signatures differ."""
    return SampleSigner(DESIGN).cheque_file(*(signer.pixels() for signer in signers))
