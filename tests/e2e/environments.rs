//! Action ids, observations, explicit chance and batches.
