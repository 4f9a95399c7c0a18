# This release ignores --threshold-efficacy, and takes the threshold only from a file.
unleash:
  threshold:
    efficacy: 90
