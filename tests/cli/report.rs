//! Where the work stands.
