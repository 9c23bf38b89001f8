"""Statistics and reports: arrays and frames in, frames out."""
