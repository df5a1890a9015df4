//! From tree-sitter-bash's tree to a list of commands.
//!
//! The tree is trusted for what is a word, a quote or an operator, but not for how they group: it hangs a redirection
//! on a whole `&&` list, files arguments under the redirection before them, and joins two lines after a long pipeline.
//! So its nodes are read in the order of the source, and each operator or line end finishes a command.

use std::cell::{Cell, RefCell};
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::command::{Command, Then, is_assignment};

/// A longer line is not parsed. The longest of 10,000 real ones has 13 kB.
pub const MAX_BYTES: usize = 128 * 1024;
/// Of subshells, substitutions and `sh -c` inside one another.
const MAX_DEPTH: usize = 32;
/// The grammar rereads a here-document's line for each `$` in it, so its reading is counted, in chunks.
const CHUNK_BYTES: usize = 256;
const MAX_CHUNKS: usize = 32 * MAX_BYTES / CHUNK_BYTES;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// In the order in which they would start. Both sides of a condition count, and a loop's body counts once.
    pub commands: Vec<Command>,
    /// With a fault, `commands` has only what comes before it. That suits a line that was cut short.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Over [`MAX_BYTES`], or nested too deeply.
    TooLarge,
    Syntax,
}

pub fn parse(line: &str) -> Script {
    let mut commands = Vec::new();
    let fault = read(line, Some(PathBuf::new()), 0, &mut commands).err();
    Script { commands, fault }
}

fn read(source: &str, folder: Option<PathBuf>, depth: usize, commands: &mut Vec<Command>) -> Result<(), Fault> {
    let tree = tree_of(source).ok_or(Fault::TooLarge)?;
    Shell::new(source, folder, depth, commands).run(tree.root_node())
}

fn tree_of(source: &str) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new({
            let mut parser = Parser::default();
            parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
            parser
        });
    }
    if source.len() > MAX_BYTES {
        return None;
    }
    // The shell's syntax is ASCII, and the grammar's scanner passes any character to C's `isdigit`, which can crash.
    let mut ascii: Vec<u8> =
        source.bytes().map(|byte| if byte.is_ascii() && byte != 0 { byte } else { b'x' }).collect();
    // It also loses a lone `-` before a redirection, as in `python - <<EOF`.
    for (at, _) in source.match_indices(" - ") {
        let after = source[at + 3..].trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
        if after.starts_with(['<', '>']) {
            ascii[at + 1] = b'x';
        }
    }
    let chunks = Cell::new(0);
    let mut chunk = |at: usize, _| {
        chunks.set(chunks.get() + 1);
        &ascii[at.min(ascii.len())..ascii.len().min(at + CHUNK_BYTES)]
    };
    let mut progress =
        |_: &ParseState| if chunks.get() > MAX_CHUNKS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    PARSER.with_borrow_mut(|parser| {
        // A parse that was stopped would otherwise be resumed.
        parser.reset();
        parser.parse_with_options(&mut chunk, None, Some(ParseOptions::new().progress_callback(&mut progress)))
    })
}

/// What a node is to the command around it.
#[derive(Clone, Copy)]
enum Role {
    Statement,
    Word,
    /// Only its substitutions matter: a redirection's target, or an assignment before the program.
    Aside,
}

/// One process of the shell. A subshell or a substitution is another, so its `cd` does not last.
struct Shell<'a> {
    source: &'a str,
    folder: Option<PathBuf>,
    pushed_folders: Vec<Option<PathBuf>>,
    depth: usize,
    commands: &'a mut Vec<Command>,
    /// The command being read, and where it is in the source.
    words: Vec<String>,
    span: Option<Range<usize>>,
    input: Option<String>,
    /// The end of the last word or redirection.
    read_to: usize,
    /// The command that an operator would follow now.
    last: Option<usize>,
    is_in_pipe: bool,
}

impl<'a> Shell<'a> {
    fn new(source: &'a str, folder: Option<PathBuf>, depth: usize, commands: &'a mut Vec<Command>) -> Self {
        Self {
            source,
            folder,
            pushed_folders: Vec::new(),
            depth,
            commands,
            words: Vec::new(),
            span: None,
            input: None,
            read_to: 0,
            last: None,
            is_in_pipe: false,
        }
    }

    fn text(&self, range: Range<usize>) -> &'a str {
        self.source.get(range).unwrap_or_default()
    }

    /// Reads the statements under `root`. A long `&&` list is a deep tree, so this keeps a stack of its own.
    fn run(mut self, root: Node) -> Result<(), Fault> {
        if self.depth > MAX_DEPTH {
            return Err(Fault::TooLarge);
        }
        let (mut stack, mut result) = (Vec::new(), Ok(()));
        match root.is_error() {
            true => stack.push((root, Role::Statement)),
            false => self.open(root, &mut stack),
        }
        while let (Ok(()), Some((node, role))) = (result, stack.pop()) {
            result = self.visit(node, role, &mut stack);
        }
        result.and(self.finish(Then::Next))
    }

    fn visit<'t>(&mut self, node: Node<'t>, role: Role, stack: &mut Vec<(Node<'t>, Role)>) -> Result<(), Fault> {
        match (node.kind(), role) {
            _ if node.is_missing() => Err(Fault::Syntax),
            ("comment", _) => Ok(()),
            // The grammar does not expect a `;` on the line that opens a here-document.
            ("ERROR", _) if self.text(node.byte_range()) == ";" => self.operator(Then::Next),
            ("ERROR", _) => self.salvage(node),
            (_, Role::Word) => self.word(node),
            (_, Role::Aside) => {
                self.read_to = node.end_byte();
                self.substitutions(node)
            }
            (";" | ";;", _) => self.operator(Then::Next),
            ("&&", _) => self.operator(Then::And),
            ("||", _) => self.operator(Then::Or),
            ("|" | "|&", _) => self.operator(Then::Pipe),
            ("&", _) => self.operator(Then::Background),
            ("file_redirect" | "herestring_redirect" | "heredoc_redirect" | "command_name", _) => {
                self.open(node, stack);
                Ok(())
            }
            ("heredoc_start" | "heredoc_body" | "heredoc_end" | "file_descriptor", _) => Ok(()),
            ("subshell" | "command_substitution" | "process_substitution", _) => {
                self.finish(Then::Next)?;
                let before = self.commands.len();
                self.subshell(node)?;
                self.last = (before..self.commands.len()).last();
                Ok(())
            }
            ("variable_assignment" | "variable_assignments", _) => {
                self.finish(Then::Next)?;
                self.last = None;
                self.substitutions(node)
            }
            ("test_command", _) => {
                self.finish(Then::Next)?;
                self.substitutions(node)?;
                (self.words, self.span) = (vec!["[".to_owned()], Some(node.byte_range()));
                Ok(())
            }
            ("function_definition", _) if !self.is_called(node) => Ok(()),
            _ if !node.is_named() => Ok(()),
            (kind, _) => {
                self.finish(Then::Next)?;
                if kind == "command" {
                    self.span = Some(node.start_byte()..node.start_byte());
                }
                self.open(node, stack);
                Ok(())
            }
        }
    }

    /// Puts the children of `node` on the stack, the first on top.
    fn open<'t>(&mut self, node: Node<'t>, stack: &mut Vec<(Node<'t>, Role)>) {
        let (first, mut has_target, mut cursor) = (stack.len(), false, node.walk());
        let mut has_child = cursor.goto_first_child();
        while has_child {
            let child = cursor.node();
            let role = match (node.kind(), child.kind(), cursor.field_name()) {
                (_, _, Some("argument")) | ("command_name" | "declaration_command" | "unset_command", ..) => Role::Word,
                (_, _, Some("destination")) if std::mem::replace(&mut has_target, true) => Role::Word,
                (_, _, Some("destination")) | ("command", "variable_assignment", _) => Role::Aside,
                ("herestring_redirect", ..) => Role::Aside,
                _ => Role::Statement,
            };
            if child.kind() == "heredoc_body" {
                self.input = Some(self.text(child.byte_range()).to_owned());
            }
            stack.push((child, role));
            has_child = cursor.goto_next_sibling();
        }
        stack[first..].reverse();
    }

    /// Keeps the whole statements at the start of an error. What follows them may be the inside of an open quote.
    fn salvage(&mut self, error: Node) -> Result<(), Fault> {
        let is_whole = |node: &Node| {
            matches!(node.kind(), "command" | "list" | "pipeline" | "redirected_statement" | ";" | "&&" | "||" | "|")
                && !node.has_error()
        };
        let mut stack: Vec<_> =
            error.children(&mut error.walk()).take_while(is_whole).map(|node| (node, Role::Statement)).collect();
        stack.reverse();
        while let Some((node, role)) = stack.pop() {
            self.visit(node, role, &mut stack)?;
        }
        Err(Fault::Syntax)
    }

    /// A function's body counts where it is defined, if its name comes up again.
    fn is_called(&self, function: Node) -> bool {
        let name = function.child_by_field_name("name").map(|name| self.text(name.byte_range()));
        name.is_some_and(|name| self.text(function.end_byte()..self.source.len()).contains(name))
    }

    fn subshell(&mut self, node: Node) -> Result<(), Fault> {
        Shell::new(self.source, self.folder.clone(), self.depth + 1, self.commands).run(node)
    }

    /// Runs one substitution, and gives its output where that is certain: `$(cat <<EOF …)` is how messages are written.
    fn substitution(&mut self, node: Node) -> Result<Option<String>, Fault> {
        let before = self.commands.len();
        self.subshell(node)?;
        let Some((last, earlier)) = self.commands[before..].split_last_mut() else { return Ok(None) };
        last.then = Then::Substitution;
        let document = last.input.as_ref().filter(|_| earlier.is_empty() && last.words == ["cat"]);
        Ok(document.map(|text| text.trim_end_matches('\n').to_owned()))
    }

    fn substitutions(&mut self, root: Node) -> Result<(), Fault> {
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            match node.kind() {
                "command_substitution" | "process_substitution" => _ = self.substitution(node)?,
                _ if node.is_error() || node.is_missing() => return Err(Fault::Syntax),
                _ => {
                    let first = stack.len();
                    stack.extend(node.children(&mut node.walk()));
                    stack[first..].reverse();
                }
            }
        }
        Ok(())
    }

    fn word(&mut self, node: Node) -> Result<(), Fault> {
        // A word that begins with a backslash takes the line end before it into its node.
        let written = self.text(node.byte_range());
        let start = node.end_byte() - written.trim_start().len();
        let gap = self.text(self.read_to..start).replace("\\\r\n", "").replace("\\\n", "");
        if gap.contains('\n') && !self.words.is_empty() {
            self.finish(Then::Next)?;
        }
        let value = self.value(node, self.depth)?;
        match self.words.last_mut() {
            Some(word) if gap.is_empty() => *word += &value,
            None if is_assignment(written) => {}
            _ => self.words.push(value),
        }
        self.span = Some(self.span.as_ref().map_or(start, |span| span.start)..node.end_byte());
        self.read_to = node.end_byte();
        Ok(())
    }

    /// A word without its quotes and escapes.
    fn value(&mut self, node: Node, depth: usize) -> Result<String, Fault> {
        let written = self.text(node.byte_range());
        let inside = |opening: usize| written.get(opening..written.len().saturating_sub(1)).unwrap_or_default();
        Ok(match node.kind() {
            _ if depth > MAX_DEPTH => return Err(Fault::TooLarge),
            _ if node.is_error() || node.is_missing() => return Err(Fault::Syntax),
            "word" => unescaped(written.trim_start(), Some),
            "raw_string" => inside(1).to_owned(),
            "ansi_c_string" => unescaped(inside(2), |escaped| match escaped {
                'n' => Some('\n'),
                't' => Some('\t'),
                _ => "\\'\"".contains(escaped).then_some(escaped),
            }),
            "string" if node.children(&mut node.walk()).any(|part| part.is_error() || part.is_missing()) => {
                return Err(Fault::Syntax);
            }
            "string" => {
                let plain = |text| unescaped(text, |escaped| "$`\"\\".contains(escaped).then_some(escaped));
                let (mut value, mut at) = (String::new(), node.start_byte() + 1);
                for part in node.named_children(&mut node.walk()).filter(|part| part.kind() != "string_content") {
                    // The node of an expansion may begin with the spaces before it.
                    let start = part.end_byte() - self.text(part.byte_range()).trim_start().len();
                    value += &plain(self.text(at..start));
                    value += self.value(part, depth + 1)?.trim_start();
                    at = part.end_byte();
                }
                value + &plain(self.text(at..node.end_byte() - 1))
            }
            "concatenation" | "variable_assignment" => {
                node.children(&mut node.walk()).map(|part| self.value(part, depth + 1)).collect::<Result<_, _>>()?
            }
            "command_substitution" => self.substitution(node)?.unwrap_or_else(|| written.to_owned()),
            _ => {
                self.substitutions(node)?;
                written.to_owned()
            }
        })
    }

    fn operator(&mut self, then: Then) -> Result<(), Fault> {
        self.finish(then)?;
        if let Some(last) = self.last {
            self.commands[last].then = then;
        }
        self.is_in_pipe = then == Then::Pipe;
        Ok(())
    }

    fn finish(&mut self, then: Then) -> Result<(), Fault> {
        let (words, span, input) = (std::mem::take(&mut self.words), self.span.take(), self.input.take());
        if words.is_empty() {
            return Ok(());
        }
        let written = self.text(span.unwrap_or_default()).to_owned();
        let mut command = Command { words, folder: self.folder.clone(), written, input, ..Command::default() };
        command.strip_launchers(MAX_DEPTH + 1);
        for mut action in command.actions() {
            action.strip_launchers(MAX_DEPTH + 1);
            self.start(action)?;
        }
        let has_own_process = std::mem::take(&mut self.is_in_pipe) || matches!(then, Then::Pipe | Then::Background);
        if !has_own_process {
            self.follow(&command);
        }
        self.start(command)
    }

    /// Adds `command`, or the commands of the script that it is given.
    fn start(&mut self, command: Command) -> Result<(), Fault> {
        if command.launchers.len() > MAX_DEPTH {
            return Err(Fault::TooLarge);
        }
        let before = self.commands.len();
        match command.script() {
            Some(script) => {
                read(&script, command.folder.clone(), self.depth + 1, self.commands)?;
                let launchers = command.launchers.iter().map(String::as_str).chain([command.program()]);
                for inner in &mut self.commands[before..] {
                    inner.launchers.splice(..0, launchers.clone().map(str::to_owned));
                }
            }
            None => self.commands.push(command),
        }
        self.last = (before..self.commands.len()).last();
        Ok(())
    }

    /// Follows `cd`, `pushd` and `popd`.
    fn follow(&mut self, command: &Command) {
        if let Some(destination) = command.destination() {
            let left = std::mem::replace(&mut self.folder, destination);
            self.pushed_folders.extend((command.program() == "pushd").then_some(left));
        } else if command.program() == "popd" {
            self.folder = self.pushed_folders.pop().flatten();
        }
    }
}

/// `meaning` gives what a backslash makes of a character, or `None` where the backslash stays.
fn unescaped(text: &str, meaning: fn(char) -> Option<char>) -> String {
    let (mut value, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => value.push(character),
            Some('\n') => {}
            Some(escaped) => match meaning(escaped) {
                Some(meant) => value.push(meant),
                None => value.extend(['\\', escaped]),
            },
        }
    }
    value
}
