//! Lays out the lines of an exported schema.

#[derive(Default)]
pub struct Text(String);

impl Text {
    pub fn line(&mut self, line: impl AsRef<str>) {
        // A NUL ends the file for both compilers, and a carriage return ends a comment for flatc.
        let printable =
            |character: char| if character.is_control() && character != '\t' { ' ' } else { character };
        self.0.extend(line.as_ref().trim_end().chars().map(printable));
        self.0.push('\n');
    }

    /// A line that ends in a comment, if there are any `notes`.
    pub fn noted(&mut self, line: String, notes: &[String]) {
        self.line(if notes.is_empty() { line } else { format!("{line}  // {}", notes.join("; ")) });
    }

    /// Starts each line of `comment` with `mark`.
    pub fn comment(&mut self, mark: &str, comment: &str) {
        comment.lines().for_each(|line| self.line(format!("{mark} {line}")));
    }

    pub fn paragraph(&mut self) {
        self.0.push('\n');
    }

    /// Ends a block, on the line of its opening brace if it is empty.
    pub fn close(&mut self) {
        let last_line = self.0.lines().next_back().unwrap_or_default();
        if last_line.ends_with('{') && !last_line.contains("//") {
            self.0.pop();
        }
        self.line("}");
    }

    pub fn finish(self) -> String {
        self.0
    }
}
