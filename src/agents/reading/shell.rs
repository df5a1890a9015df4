//! Cutting a shell script into its simple commands, well enough to tell what it asks of git.

#[derive(Debug, Default, PartialEq)]
pub struct Script<'a> {
    /// The words of each command, without their quotes.
    pub commands: Vec<Vec<String>>,
    /// The first line of each here-document, which is where a commit's subject is often written.
    pub document_openings: Vec<&'a str>,
}

impl<'a> Script<'a> {
    pub fn parse(source: &'a str) -> Self {
        let mut script = Self::default();
        let mut code = String::new();
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            code.extend([line, "\n"]);
            if let Some(end) = document_end(line) {
                let mut document = lines.by_ref().map(str::trim).take_while(|line| *line != end);
                if let Some(opening) = document.next() {
                    script.document_openings.push(opening);
                    document.for_each(drop);
                }
            }
        }
        let words = simple_commands(&code).into_iter().filter_map(|command| shell_words::split(command).ok());
        script.commands = words.filter(|words| !words.is_empty()).collect();
        script
    }
}

/// The word that ends the here-document that this line opens.
fn document_end(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    word.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(word)
}

fn simple_commands(code: &str) -> Vec<&str> {
    let (mut commands, mut start, mut quote) = (Vec::new(), 0, None);
    let mut bytes = code.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => drop(bytes.next()),
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            // An apostrophe in a comment opens nothing.
            (None, b'#') if at == 0 || code.as_bytes()[at - 1].is_ascii_whitespace() => {
                commands.push(&code[start..at]);
                start = bytes.find(|(_, byte)| *byte == b'\n').map_or(code.len(), |(end, _)| end + 1);
            }
            (None, b';' | b'&' | b'|' | b'(' | b')' | b'\n') => {
                commands.push(&code[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    commands
}
