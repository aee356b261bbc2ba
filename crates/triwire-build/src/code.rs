//! Source text, indented by its brackets.

#[derive(Default)]
pub struct Code {
    text: String,
    depth: usize,
}

/// Appends lines, as `format!` makes them.
macro_rules! put {
    ($code:expr, $($format:tt)*) => {
        $code.lines(&format!($($format)*))
    };
}

pub(crate) use put;

impl Code {
    /// Appends lines. Their own indentation is replaced by that of the open brackets.
    pub fn lines(&mut self, lines: &str) {
        for line in lines.split('\n').map(str::trim) {
            if line.is_empty() {
                self.gap();
                continue;
            }
            if line.starts_with(['}', ']', ')']) {
                self.depth -= 1;
                self.text.truncate(self.text.trim_end().len() + 1);
            }
            self.verbatim(line);
            self.depth += usize::from(line.ends_with(['{', '[', '(']));
        }
    }

    /// Appends one line, and ignores any brackets in it.
    pub fn verbatim(&mut self, line: &str) {
        self.text.extend(["    ".repeat(self.depth).as_str(), line, "\n"]);
    }

    /// Appends an empty line, unless there is one already or a block has just begun.
    pub fn gap(&mut self) {
        if !["\n\n", "{\n", "[\n"].iter().any(|end| self.text.ends_with(end)) {
            self.text.push('\n');
        }
    }

    pub fn finish(self) -> String {
        self.text.trim_end().to_owned() + "\n"
    }
}
