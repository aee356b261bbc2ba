//! Errors that show the line and point at the mistake.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use triwire::internal::rules::spelling::closest;

use crate::source::{Sources, Span};

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// A mistake in a schema, before it is rendered.
#[derive(Debug)]
pub(crate) struct Diagnostic(Box<Parts>);

#[derive(Debug)]
struct Parts {
    message: String,
    place: Option<Span>,
    related: Vec<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    pub fn new(place: Span, message: impl Into<String>) -> Self {
        Self::unplaced(message).or_at(place)
    }

    pub fn unplaced(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { message: message.into(), place: None, related: Vec::new(), help: None }))
    }

    /// Gives a place to a diagnostic that has none.
    pub fn or_at(mut self, place: Span) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// Puts `context` before the message.
    pub fn within(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Points at a second place, such as an earlier definition.
    pub fn related(mut self, place: Span, label: impl Into<String>) -> Self {
        self.0.related.push((place, label.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the name that `wrong` may be a misspelling of.
    pub fn suggest<'a>(self, wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(wrong, names) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn render(&self, sources: &Sources) -> Error {
        let Parts { message, place, related, help } = &*self.0;
        let primary = place.iter().map(|&span| (span, AnnotationKind::Primary, None));
        let context =
            related.iter().map(|(span, label)| (*span, AnnotationKind::Context, Some(label.as_str())));
        let mut group = Group::with_title(Level::ERROR.primary_title(message));
        for (span, kind, label) in primary.chain(context) {
            let (text, range) = printable(sources.text(span.source), span);
            let snippet = Snippet::source(text).path(sources.path(span.source));
            group = group.element(snippet.annotation(kind.span(range).label(label)));
        }
        let report = [group.elements(help.iter().map(|help| Level::HELP.message(help)))];
        // The renderer replaces ASCII's control characters, but a terminal obeys the others too.
        let text = Renderer::plain().render(&report).replace(|it: char| it.is_control() && it != '\n', "?");
        Error { text: text.strip_prefix("error: ").unwrap_or(&text).into() }
    }
}

/// The source as UTF-8 with `\n` ending every line, and the span within that.
fn printable(source: &[u8], span: Span) -> (String, Range<usize>) {
    let mut text = String::with_capacity(source.len());
    for chunk in source.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    let boundary = |at: &usize| text.is_char_boundary(*at);
    let start = (0..=span.start as usize).rfind(boundary).unwrap_or(0);
    let end = (span.end as usize..text.len()).find(boundary).unwrap_or(text.len());
    (text, start..end.max(start))
}

/// A schema could not be loaded. Its text shows the line and points at the mistake.
#[derive(Clone)]
pub struct Error {
    text: Box<str>,
}

impl Error {
    #[doc(hidden)]
    pub fn new(text: String) -> Self {
        Self { text: text.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

// `main` and `unwrap` print this form, and the lines of a diagnostic must stay lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Error {}
