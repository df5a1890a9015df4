mod logs;
mod notes;
mod readme;
mod schema;
