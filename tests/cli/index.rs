//! The index of conversations.
