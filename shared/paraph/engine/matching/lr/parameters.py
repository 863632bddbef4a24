"""The matcher's settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LRParameters:
    """'Paper' values are the paper's, 'library' ones its authors' defaults for objects, 'tuned' ones ours.

    Tuning was by how well the features tell forgeries on the training writers. Tolerances are shares of the
    reference's width and height.
    """

    max_distance_ratio: float = 0.9  # library
    min_response_ratio: float = 0.3  # tuned; the library has 0.06
    location_bin: float = 0.18  # tuned; the library has 0.25
    angle_bins: int = 12  # library
    min_votes: int = 4  # paper
    max_linear_correlation: float = 0.97  # tuned; the library has 0.9
    prior_odds: float = 0.01  # library
    min_fast_probability: float = 0.85  # library
    max_axis_ratio: float = 2.0  # library
    min_axis_angle_deg: float = 55  # library
    top_down_tolerance: float = 0.125  # library
    min_lowe_probability: float = 0.95  # library
    ransac_draws: int = 10  # paper
    ransac_share: float = 2 / 3  # paper
    ransac_tolerance: float = 0.1  # tuned
    min_fusion_overlap: float = 0.85  # library
    neighbours: int = 4  # library
    min_common_neighbours: int = 2  # tuned; the library has 3
    max_neighbour_stretch: float = 2.5  # tuned; the library has 1.7
    max_neighbour_turn_deg: float = 30  # library
    min_pixel_correlation: float = 0.15  # tuned; the library has 0.4
