//! Runs the `console` blocks of the README and the docs, and holds them to the output that they show.
//!
//! Each page has a folder of its own with a copy of `examples`, and its commands run in order. They are
//! `triwire ...`, `cat FILE`, `cd FOLDER` and `echo $?`. In the output, which is both streams together,
//! `[..]` stands for any text within a line, and `...` for any lines. The note of the root type may be left out.

use std::fs;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use snapbox::Assert;
use tempfile::TempDir;

struct Example {
    line: usize,
    command: String,
    output: String,
}

struct Shell {
    folder: PathBuf,
    status: i32,
}

#[test]
fn each_example_prints_what_its_page_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut count = 0;
    for page in pages.chain([root.join("README.md")]) {
        let scratch = TempDir::new().unwrap();
        copy(&root.join("examples"), &scratch.path().join("examples"));
        let mut shell = Shell { folder: scratch.path().into(), status: 0 };
        for Example { line, command, output } in examples(&fs::read_to_string(&page).unwrap()) {
            // Shown only if the test fails, and then the last one names the place.
            println!("{}:{line}: {command}", page.file_name().unwrap().display());
            let (shows_root, actual) = (crate::without_root_note(&output) != output, shell.run(&command));
            let actual = if shows_root { actual } else { crate::without_root_note(&actual) };
            Assert::new().normalize_paths(false).eq(actual, output);
            count += 1;
        }
    }
    assert!(count > 0, "no page has a console block");
}

fn examples(page: &str) -> Vec<Example> {
    let (mut examples, mut lines) = (Vec::<Example>::new(), page.lines().zip(1..));
    while let Some((_, start)) = lines.find(|(text, _)| text.trim() == "```console") {
        let earlier = examples.len();
        for (text, line) in lines.by_ref().take_while(|(text, _)| text.trim() != "```") {
            match (text.strip_prefix("$ "), examples[earlier..].last_mut()) {
                (Some(command), _) => {
                    examples.push(Example { line, command: command.into(), output: "".into() })
                }
                (None, Some(last)) if last.command.ends_with('\\') => {
                    last.command.pop();
                    last.command.push_str(text);
                }
                (None, Some(last)) => last.output.extend([text, "\n"]),
                (None, None) => panic!("the block at line {start} does not start with `$ `"),
            }
        }
    }
    examples
}

impl Shell {
    fn run(&mut self, command: &str) -> String {
        let (words, earlier) = (words(command), std::mem::take(&mut self.status));
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["triwire", arguments @ ..] => self.triwire(arguments),
            ["cat", file] => fs::read_to_string(self.folder.join(file)).unwrap(),
            ["echo", "$?"] => format!("{earlier}\n"),
            ["cd", folder] => {
                self.folder = self.folder.join(folder).canonicalize().unwrap();
                String::new()
            }
            _ => panic!("a console block cannot run `{command}`"),
        }
    }

    fn triwire(&mut self, arguments: &[&str]) -> String {
        let (mut both, mut text) = (tempfile::tempfile().unwrap(), String::new());
        let mut command = Command::new(env!("CARGO_BIN_EXE_triwire"));
        command.current_dir(&self.folder).args(arguments).env("NO_COLOR", "1").env_remove("COLUMNS");
        command.stdin(Stdio::null()).stdout(both.try_clone().unwrap()).stderr(both.try_clone().unwrap());
        self.status = command.status().unwrap().code().unwrap();
        both.rewind().and_then(|()| both.read_to_string(&mut text)).unwrap();
        // Or a wildcard could hide a panic.
        let is_result = self.status == 0 || (self.status, arguments[0]) == (1, "diff");
        assert!(is_result || text.lines().any(|line| line.starts_with("error: ")), "{text}");
        text
    }
}

/// Splits at spaces outside quotes, up to a comment.
fn words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for letter in command.chars() {
        match (quote, letter) {
            (None, '#') if word.is_none() => break,
            (None, ' ') => words.extend(word.take()),
            (None, '|' | '<' | '>' | '*' | ';' | '&') => panic!("`{command}` needs a shell"),
            (None, '"' | '\'') => (quote, word) = (Some(letter), word.or(Some(String::new()))),
            (Some(open), _) if open == letter => quote = None,
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.into_iter().chain(word).collect()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true if entry.file_name() == "target" => {}
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}
