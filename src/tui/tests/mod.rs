//! The app on a virtual terminal: real keys, the real operations on a copy of the demo, and no threads.

mod conversations;
mod curating;
mod guarding;
mod harness;
mod keys;
mod pictures;
mod project;
mod reader;
mod recovering;
mod ruling;
mod terminal;
