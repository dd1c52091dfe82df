//! Games as environments, for learning and search.
