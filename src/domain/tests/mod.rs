mod detect;
mod schema;
mod text;
