//! An ordered forest of entities with transforms, components and a change journal.
