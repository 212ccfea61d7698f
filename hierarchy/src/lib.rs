//! Tree rows, filtering, ranges and drop intents for a scene outliner.
