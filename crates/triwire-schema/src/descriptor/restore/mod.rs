//! Turns the descriptor of a file back into text. This file holds the top level, enums and services.
//!
//! Whatever is wrong in a way that text can show is printed as it is, for the compiler to refuse.
//! Names are checked here and strings are escaped, so that no value can pass for other syntax.

mod field;
mod options;
mod scope;

use std::collections::HashMap;
use std::ops::Range;

use super::spelling::escaped;
use crate::diagnostic::{Diagnostic, Result};
use crate::proto::Target;
use crate::proto::edition::{self, E2023, PROTO2, PROTO3};
use crate::proto::numbers::{self, NAME, enumeration, file, method, range, service, source_info, value};
use crate::proto::wire::Record;
use crate::source::is_identifier;

/// The restored text of a file, with the facts that the text leaves out. Each range is where the name of a
/// declaration stands in the text.
#[derive(Default)]
pub struct Restored {
    pub text: String,
    /// The encoded options of each declaration, as they came. The text has only the standard ones.
    pub options: Vec<(Target, Range<usize>, Vec<u8>)>,
    pub named_types: Vec<(Range<usize>, Named)>,
}

/// Whether the descriptor calls a field's type a message or an enum.
#[derive(Clone, Copy)]
pub enum Named {
    Message,
    Enum,
    Either,
}

/// `is_known` tells whether a file can be imported.
pub fn restore(file: &Record, max_depth: usize, is_known: &dyn Fn(&str) -> bool) -> Result<Restored> {
    let mut locations = HashMap::new();
    for location in file.message(file::SOURCE_INFO)?.messages(source_info::LOCATION) {
        let location = location?;
        let comments = [source_info::LEADING_COMMENTS, source_info::TRAILING_COMMENTS]
            .map(|field| location.string(field).unwrap_or_default());
        let start = location.integers(source_info::SPAN)?.first_chunk().copied();
        locations.entry(location.integers(source_info::PATH)?).or_insert(Location { start, comments });
    }
    let mut printer = Printer {
        out: Restored::default(),
        locations,
        path: Vec::new(),
        trailing: String::new(),
        edition: PROTO2,
        depth: 0,
        max_depth,
    };
    printer.file(file, is_known)?;
    Ok(printer.out)
}

#[derive(Clone, Copy, Default)]
struct Location<'a> {
    /// The line and the column.
    start: Option<[i32; 2]>,
    /// The comment above the declaration, and the one after it.
    comments: [&'a [u8]; 2],
}

struct Printer<'a> {
    out: Restored,
    /// The locations in the descriptor's source info, by their paths.
    locations: HashMap<Vec<i32>, Location<'a>>,
    /// Field numbers and positions that lead from the file to the current declaration.
    path: Vec<i32>,
    /// The comment that is to end the current line.
    trailing: String,
    edition: u32,
    /// How many messages are open.
    depth: usize,
    max_depth: usize,
}

impl Printer<'_> {
    fn file(&mut self, it: &Record, is_known: &dyn Fn(&str) -> bool) -> Result<()> {
        self.syntax(it);
        let package = it.string(file::PACKAGE).filter(|name| !name.is_empty()).map(dotted).transpose()?;
        if let Some(package) = package {
            self.line(&format!("package {package};"));
        }
        self.imports(it, is_known)?;
        self.option_statements(it, file::OPTIONS, Target::File, 0..0)?;
        self.scope(it, &package.map_or(String::new(), |name| format!(".{name}")))?;
        self.each(it, file::SERVICE, Self::service)
    }

    fn syntax(&mut self, it: &Record) {
        let syntax = it.string(file::SYNTAX).filter(|name| !name.is_empty()).unwrap_or(b"proto2");
        if syntax == b"editions" {
            let number = it.integer(file::EDITION).unwrap_or(0) as u32;
            self.edition = number.max(E2023);
            self.line(&format!("edition = \"{}\";", edition::year(number)));
        } else {
            self.edition = if syntax == b"proto3" { PROTO3 } else { PROTO2 };
            self.line(&format!("syntax = {};", quoted(syntax)));
        }
    }

    fn imports(&mut self, it: &Record, is_known: &dyn Fn(&str) -> bool) -> Result<()> {
        let mut imports: Vec<_> = it.strings(file::DEPENDENCY).map(|name| ("", name)).collect();
        for (number, keyword) in [(file::PUBLIC_DEPENDENCY, "public "), (file::WEAK_DEPENDENCY, "weak ")] {
            for index in it.integers(number)? {
                match imports.get_mut(index as usize) {
                    Some((kind, _)) if kind.is_empty() => *kind = keyword,
                    _ => return Err(invalid(format!("it has no import {index} to make {}", keyword.trim()))),
                }
            }
        }
        // A set may leave out the files that only define options, and no type depends on those.
        let for_options = it.strings(file::OPTION_DEPENDENCY);
        let for_options = for_options.filter(|name| str::from_utf8(name).is_ok_and(is_known));
        for (kind, name) in imports.into_iter().chain(for_options.map(|name| ("option ", name))) {
            self.line(&format!("import {kind}{};", quoted(name)));
        }
        Ok(())
    }

    fn enumeration(&mut self, it: &Record) -> Result<()> {
        self.comment();
        self.visibility(it, enumeration::VISIBILITY);
        let name = self.opening("enum", it)?;
        self.option_statements(it, enumeration::OPTIONS, Target::Enum, name)?;
        self.each(it, enumeration::VALUE, |printer, it| {
            printer.comment();
            let name = printer.put(name_of(it)?);
            printer.put(&format!(" = {}", it.integer(value::NUMBER).unwrap_or(0)));
            let options = printer.options(it, value::OPTIONS, Target::EnumValue, name)?;
            printer.option_list(&options);
            printer.line(";");
            Ok(())
        })?;
        self.reserved(it, (enumeration::RESERVED_RANGE, enumeration::RESERVED_NAME), 0)?;
        self.line("}");
        Ok(())
    }

    /// Prints the `reserved` statements. `end_excess` is 1 if the ends of ranges are exclusive, and 0 if inclusive.
    fn reserved(&mut self, it: &Record, (ranges, names): (u32, u32), end_excess: i64) -> Result<()> {
        for numbers in it.messages(ranges) {
            self.line(&format!("reserved {};", numbers_of(&numbers?, end_excess)));
        }
        for name in it.strings(names) {
            let name = if self.edition < E2023 { quoted(name) } else { identifier(name)?.to_owned() };
            self.line(&format!("reserved {name};"));
        }
        Ok(())
    }

    fn service(&mut self, it: &Record) -> Result<()> {
        self.comment();
        let name = self.opening("service", it)?;
        self.option_statements(it, service::OPTIONS, Target::Service, name)?;
        self.each(it, service::METHOD, Self::method)?;
        self.line("}");
        Ok(())
    }

    fn method(&mut self, it: &Record) -> Result<()> {
        let payload = |ty, streams| -> Result<String> {
            let keyword = if it.flag(streams) { "stream " } else { "" };
            Ok(format!("({keyword}{})", reference(it.string(ty).unwrap_or_default())?))
        };
        let request = payload(method::REQUEST, method::CLIENT_STREAMS)?;
        let response = payload(method::RESPONSE, method::SERVER_STREAMS)?;
        self.comment();
        self.put("rpc ");
        let name = self.put(name_of(it)?);
        self.put(&format!("{request} returns {response}"));
        let options = self.options(it, method::OPTIONS, Target::Method, name)?;
        let block: String = options.iter().map(|option| format!("option {option}; ")).collect();
        self.line(&if block.is_empty() { ";".to_owned() } else { format!(" {{ {block}}}") });
        Ok(())
    }

    /// Prints each message of a repeated field.
    fn each(&mut self, it: &Record, field: u32, print: fn(&mut Self, &Record) -> Result<()>) -> Result<()> {
        let mut members = it.messages(field).enumerate();
        members.try_for_each(|(index, member)| self.at(field, index, |printer| print(printer, &member?)))
    }

    /// Runs `print` for the declaration at this position of a repeated field.
    fn at<T>(&mut self, field: u32, index: usize, print: impl FnOnce(&mut Self) -> T) -> T {
        self.path.extend([field as i32, index as i32]);
        let result = print(self);
        self.path.truncate(self.path.len() - 2);
        result
    }

    fn location(&self) -> Location<'_> {
        self.locations.get(&self.path).copied().unwrap_or_default()
    }

    /// The comment above the current declaration, and the one at the end of its first line.
    fn comment(&mut self) {
        let [above, after] = self.location().comments.map(comment_lines);
        above.iter().for_each(|line| self.line(line));
        if let [line] = &after[..] {
            self.trailing = format!(" {line}");
        }
    }

    fn visibility(&mut self, it: &Record, field: u32) {
        self.put(match it.integer(field) {
            Some(numbers::LOCAL) => "local ",
            Some(numbers::EXPORT) => "export ",
            _ => "",
        });
    }

    /// `keyword name {`. Returns where the name stands.
    fn opening(&mut self, keyword: &str, it: &Record) -> Result<Range<usize>> {
        self.put(&format!("{keyword} "));
        let name = self.put(name_of(it)?);
        self.line(" {");
        Ok(name)
    }

    /// Returns where the text stands.
    fn put(&mut self, text: &str) -> Range<usize> {
        let start = self.out.text.len();
        self.out.text.push_str(text);
        start..self.out.text.len()
    }

    fn line(&mut self, text: &str) {
        self.out.text.extend([text, &std::mem::take(&mut self.trailing), "\n"]);
    }
}

fn comment_lines(comment: &[u8]) -> Vec<String> {
    let marked = |line: &str| format!("//{}", line.replace(|it: char| it.is_control() && it != '\t', " "));
    // The second star of `/**` counts as the comment's first character.
    String::from_utf8_lossy(comment).trim_start_matches('*').trim_end().lines().map(marked).collect()
}

fn invalid(cause: impl Into<String>) -> Diagnostic {
    Diagnostic::unplaced(cause)
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", escaped(bytes))
}

fn numbers_of(it: &Record, end_excess: i64) -> String {
    let [start, end] = [range::START, range::END].map(|field| i64::from(it.integer(field).unwrap_or(0)));
    format!("{start} to {}", end - end_excess)
}

fn checked(name: &[u8], is_valid: fn(&str) -> bool) -> Result<&str> {
    let text = str::from_utf8(name).ok().filter(|text| is_valid(text));
    text.ok_or_else(|| invalid(format!("{} is not a valid name", quoted(&name[..name.len().min(100)]))))
}

fn identifier(name: &[u8]) -> Result<&str> {
    checked(name, is_identifier)
}

fn dotted(name: &[u8]) -> Result<&str> {
    checked(name, |name| name.split('.').all(is_identifier))
}

/// A dotted name, which a leading dot makes absolute.
fn reference(name: &[u8]) -> Result<&str> {
    checked(name, |name| name.strip_prefix('.').unwrap_or(name).split('.').all(is_identifier))
}

fn name_of<'a>(it: &Record<'a>) -> Result<&'a str> {
    identifier(it.string(NAME).unwrap_or_default())
}
