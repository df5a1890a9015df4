mod logs;
mod readme;
mod schema;
