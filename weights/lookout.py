"""Makes the built-in `lookout` weights from the public data. Running it again resumes."""

from accuracy import measure
from fit import fit, parse_options
from install import install

import masthead

if __name__ == "__main__":
    options = parse_options(__doc__)
    install(fit(**vars(options)), masthead.read_dataset(options.work / "corpus.json"), measure)
