//! Turns a schema's comment into Markdown of which rustdoc runs nothing as a test, and hides nothing.

use crate::code::Code;

const FENCE: &str = "```";

#[derive(PartialEq)]
enum Paragraph {
    Prose,
    Fenced,
    Indented,
}

impl Code {
    /// A schema's comment, as a doc comment of Rust.
    pub fn docs(&mut self, comment: &str) {
        for line in markdown(comment) {
            self.verbatim(format!("/// {line}").trim_end());
        }
    }
}

fn markdown(comment: &str) -> Vec<String> {
    // rustc refuses a carriage return in a comment, and marks that change the direction of text.
    let is_shown = |&letter: &char| {
        letter == '\n'
            || !letter.is_control() && !matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let text: String = comment.replace('\t', "    ").chars().filter(is_shown).collect();
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let (mut lines, mut block) = (Vec::<String>::new(), Paragraph::Prose);
    for line in text.trim_end().lines().map(|line| line.get(margin..).unwrap_or_default().trim_end()) {
        let is_fence = [FENCE, "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        if block == Paragraph::Indented && (is_fence || !line.is_empty() && indent(line) < 2) {
            close(&mut lines);
            lines.push(String::new());
            block = Paragraph::Prose;
        }
        let starts_paragraph = lines.last().is_none_or(String::is_empty);
        match block {
            Paragraph::Fenced if is_fence => {
                close(&mut lines);
                block = Paragraph::Prose;
            }
            Paragraph::Prose if is_fence => {
                lines.push(format!("{FENCE}text"));
                block = Paragraph::Fenced;
            }
            Paragraph::Prose
                if starts_paragraph && indent(line) >= 2 && !line.trim_start().starts_with(['-', '*']) =>
            {
                lines.extend([format!("{FENCE}text"), line.into()]);
                block = Paragraph::Indented;
            }
            Paragraph::Prose if lines.is_empty() && line.is_empty() => {}
            Paragraph::Prose => lines.push(prose(line)),
            _ => lines.push(line.into()),
        }
    }
    if block != Paragraph::Prose {
        close(&mut lines);
    }
    lines
}

fn close(lines: &mut Vec<String>) {
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines.push(FENCE.into());
}

/// A line in which neither space nor a fence starts code, and no `<` starts HTML.
fn prose(line: &str) -> String {
    let line =
        line.split_whitespace().collect::<Vec<_>>().join(" ").replace(FENCE, "`").replace("~~~", "\\~\\~\\~");
    let escape = |(position, part): (usize, &str)| {
        if position % 2 == 0 { part.replace('<', "\\<") } else { part.into() }
    };
    line.split('`').enumerate().map(escape).collect::<Vec<String>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::markdown;

    #[test]
    fn code_becomes_text() {
        let comment = " Use it so:\n\n     let x = 1;\n\n Or:\n ```rust\n y\n";
        assert_eq!(
            markdown(comment),
            ["Use it so:", "", "```text", "    let x = 1;", "```", "", "Or:", "```text", "y", "```"]
        );
    }

    #[test]
    fn prose_starts_no_code_and_no_html() {
        assert_eq!(markdown("-      a <b> `<c>`\r\u{202e}\n- ```"), ["- a \\<b> `<c>`", "- `"]);
    }
}
