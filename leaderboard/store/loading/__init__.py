"""New runs on their way in: staged on disk, paired with the stored questions, checked, then committed."""
