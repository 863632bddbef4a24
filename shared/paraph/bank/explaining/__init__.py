"""Why a signature got its verdict, as numbers and as a picture."""
