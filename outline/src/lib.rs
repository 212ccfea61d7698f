//! Selection and hover outlines.
