//! Searching and showing conversations.
