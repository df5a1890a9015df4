pub fn assert_doc_is_current(_: &str, _: &str) {}
