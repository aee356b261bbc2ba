//! Every name of every file, as a tree of scopes, and protoc's rules for looking one up.

use std::collections::HashMap;
use std::iter::successors;
use std::ops::{Index, IndexMut};

use super::builtin;
use super::tree::{Name, PRIMITIVES};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{EnumId, FileId, ImportKind, MessageId, Model, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SymbolId(usize);

/// How often public imports may be followed in all. A chain of them takes quadratic time.
const MAX_PUBLIC_STEPS: usize = 10_000_000;

pub const ROOT: SymbolId = SymbolId(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Package,
    Message(MessageId),
    Enum(EnumId),
    /// An enum's value, whose name is in the scope around the enum and not within it.
    EnumValue(EnumId),
    /// A field of this message.
    Field(MessageId),
    Oneof,
    /// An extension, by its position in the model.
    Extension(usize),
    Service,
    Method,
}

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Package => "a package",
            Self::Message(_) => "a message",
            Self::Enum(_) => "an enum",
            Self::EnumValue(_) => "an enum value",
            Self::Field(_) => "a field",
            Self::Oneof => "a oneof",
            Self::Extension(_) => "an extension",
            Self::Service => "a service",
            Self::Method => "a method",
        }
    }

    fn is_type(self) -> bool {
        matches!(self, Self::Message(_) | Self::Enum(_))
    }

    fn is_scope(self) -> bool {
        self.is_type() || matches!(self, Self::Package | Self::Service)
    }
}

pub struct Symbol {
    pub kind: Kind,
    pub span: Span,
    /// Other files cannot use it.
    pub is_local: bool,
    /// For a package, the first file that declares it.
    file: FileId,
    parent: Option<SymbolId>,
    members: HashMap<String, SymbolId>,
    /// For a package, whether the current file sees a file in it.
    reach: Reach,
}

/// What a name is looked up for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// The type of a field. Only this search skips a symbol of the wrong kind, and looks further out.
    FieldType,
    Message,
    Option,
}

impl Wanted {
    fn suits(self, kind: Kind) -> bool {
        match self {
            Self::FieldType => kind.is_type(),
            Self::Message => matches!(kind, Kind::Message(_)),
            Self::Option => matches!(kind, Kind::Extension(_)),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::FieldType => "type",
            Self::Message => "message",
            Self::Option => "custom option",
        }
    }
}

/// The latest file that can see a file or a package. Storing its id means that no marks need clearing later.
#[derive(Clone, Copy, Default)]
struct Reach {
    for_types: Option<FileId>,
    for_options: Option<FileId>,
}

struct FileEntry {
    package: SymbolId,
    reach: Reach,
    public_imports: Vec<FileId>,
}

pub struct Symbols {
    symbols: Vec<Symbol>,
    files: Vec<FileEntry>,
    public_steps: usize,
    current: FileId,
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0]
    }
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols =
            Self { symbols: Vec::new(), files: Vec::new(), public_steps: 0, current: FileId(0) };
        symbols.push(None, Kind::Package, Span::default());
        symbols
    }
}

impl Symbols {
    /// Makes the model's newest file the one that defines and looks up names. Returns its package.
    pub fn enter_file(&mut self, model: &Model, package: Option<&Name>) -> Result<SymbolId> {
        self.current = FileId(self.files.len());
        let mut scope = ROOT;
        for (part, span) in package.iter().flat_map(|name| name.text.split('.').map(|part| (part, name.span)))
        {
            scope = match self.member(scope, part) {
                Some(known) if self[known].kind == Kind::Package => known,
                _ => self.define(scope, part, span, Kind::Package)?,
            };
        }
        let public = model[self.current].imports.iter().filter(|it| it.kind == ImportKind::Public);
        let public_imports = public.map(|it| it.file).collect();
        self.files.push(FileEntry { package: scope, reach: Reach::default(), public_imports });
        self.mark_reach(model, |reach| &mut reach.for_options, |_| true);
        self.mark_reach(model, |reach| &mut reach.for_types, |kind| kind != ImportKind::OptionsOnly);
        if self.public_steps > MAX_PUBLIC_STEPS {
            let (name, limit) = (&model[self.current].name, MAX_PUBLIC_STEPS);
            let message = format!("at {name}, following public imports goes over the limit of {limit} steps");
            return Err(Diagnostic::unplaced(message));
        }
        Ok(scope)
    }

    /// Marks as visible the current file, the imports that `count`, their public imports, and the packages of
    /// all.
    fn mark_reach(
        &mut self,
        model: &Model,
        mark: fn(&mut Reach) -> &mut Option<FileId>,
        count: fn(ImportKind) -> bool,
    ) {
        let current = self.current;
        let imports = model[current].imports.iter().filter(|it| count(it.kind)).map(|it| it.file);
        let mut pending: Vec<_> = imports.chain([current]).collect();
        while let Some(file) = pending.pop() {
            let FileEntry { package, reach, public_imports } = &mut self.files[file.0];
            if mark(reach).replace(current) == Some(current) {
                continue;
            }
            pending.extend(&*public_imports);
            self.public_steps += public_imports.len();
            let mut scope = Some(*package);
            while let Some(package) = scope {
                let is_new = mark(&mut self[package].reach).replace(current) != Some(current);
                scope = self[package].parent.filter(|_| is_new);
            }
        }
    }

    pub fn define(&mut self, scope: SymbolId, name: &str, span: Span, kind: Kind) -> Result<SymbolId> {
        if let Some(known) = self.member(scope, name) {
            return Err(defined_twice(name, (self[known].span, self[known].kind), (span, kind)));
        }
        let id = self.push(Some(scope), kind, span);
        self[scope].members.insert(name.to_owned(), id);
        Ok(id)
    }

    fn push(&mut self, parent: Option<SymbolId>, kind: Kind, span: Span) -> SymbolId {
        let (file, members, reach) = (self.current, HashMap::new(), Reach::default());
        self.symbols.push(Symbol { kind, span, is_local: false, file, parent, members, reach });
        SymbolId(self.symbols.len() - 1)
    }

    fn member(&self, scope: SymbolId, name: &str) -> Option<SymbolId> {
        self[scope].members.get(name).copied()
    }

    /// Finds what `name` means in `scope`. The result is of a kind that suits `wanted`.
    pub fn resolve(&self, model: &Model, scope: SymbolId, name: &Name, wanted: Wanted) -> Result<Kind> {
        let in_reach = |id| self.in_reach(id, wanted);
        let Some(id) = self.look_up(scope, &name.text, wanted, in_reach) else {
            return Err(self.not_found(model, scope, name, wanted));
        };
        let (symbol, text) = (&self[id], &name.text);
        let message = if !wanted.suits(symbol.kind) {
            format!("`{text}` is {}, not a {}", symbol.kind.describe(), wanted.noun())
        } else if symbol.is_local && symbol.file != self.current {
            format!("`{text}` is local to {}, which does not mark it `export`", model[symbol.file].name)
        } else {
            return Ok(symbol.kind);
        };
        Err(Diagnostic::new(name.span, message).related(symbol.span, "defined here"))
    }

    /// What a name in an option means in `scope`, whatever its kind.
    pub fn find(&self, scope: SymbolId, name: &str, wanted: Wanted) -> Option<Kind> {
        let id = self.look_up(scope, name, wanted, |id| self.in_reach(id, wanted))?;
        Some(self[id].kind)
    }

    /// The innermost scope along a full name.
    pub fn nearest(&self, full_name: &str) -> SymbolId {
        let mut parts = full_name.split('.');
        successors(Some(ROOT), |&scope| self.member(scope, parts.next()?)).last().unwrap_or(ROOT)
    }

    fn in_reach(&self, id: SymbolId, wanted: Wanted) -> bool {
        let symbol = &self[id];
        let reach = if symbol.kind == Kind::Package { symbol.reach } else { self.files[symbol.file.0].reach };
        Some(self.current) == if wanted == Wanted::Option { reach.for_options } else { reach.for_types }
    }

    fn look_up(
        &self,
        scope: SymbolId,
        name: &str,
        wanted: Wanted,
        seen: impl Fn(SymbolId) -> bool + Copy,
    ) -> Option<SymbolId> {
        let (start, path) = match name.strip_prefix('.') {
            Some(path) => (ROOT, path),
            None => (self.starting_scope(scope, name, wanted, seen), name),
        };
        path.split('.').try_fold(start, |scope, part| self.member(scope, part)).filter(|&id| seen(id))
    }

    /// The innermost scope that holds the first word of `name`. The search never backs out of it.
    fn starting_scope(
        &self,
        scope: SymbolId,
        name: &str,
        wanted: Wanted,
        seen: impl Fn(SymbolId) -> bool,
    ) -> SymbolId {
        let (first, is_dotted) = name.split_once('.').map_or((name, false), |(first, _)| (first, true));
        let fits = |kind: Kind| {
            if is_dotted { kind.is_scope() } else { wanted != Wanted::FieldType || kind.is_type() }
        };
        let holds =
            |&scope: &SymbolId| self.member(scope, first).is_some_and(|id| seen(id) && fits(self[id].kind));
        self.outwards(scope).find(holds).unwrap_or(ROOT)
    }

    fn outwards(&self, scope: SymbolId) -> impl Iterator<Item = SymbolId> {
        successors(Some(scope), |&scope| self[scope].parent)
    }

    fn not_found(&self, model: &Model, scope: SymbolId, name: &Name, wanted: Wanted) -> Diagnostic {
        let text = name.text.as_str();
        let error = Diagnostic::new(name.span, format!("there is no {} `{text}`", wanted.noun()));
        if let Some(help) = self.advice(model, scope, text, wanted) {
            return error.help(help);
        }
        let (path, last) = text.rsplit_once('.').unwrap_or(("", text));
        let scopes: Vec<_> = match path {
            "" => self.outwards(scope).collect(),
            _ => self.look_up(scope, path, wanted, |_| true).into_iter().collect(),
        };
        let members = scopes.iter().flat_map(|&scope| &self[scope].members);
        let near = members.filter(|&(_, &id)| wanted.suits(self[id].kind) && self.in_reach(id, wanted));
        let primitives = PRIMITIVES.iter().filter(|_| path.is_empty() && wanted == Wanted::FieldType);
        error.suggest(last, near.map(|(name, _)| name.as_str()).chain(primitives.map(|it| it.keyword)))
    }

    /// What to do about a name that is not found although it is spelled right.
    fn advice(&self, model: &Model, scope: SymbolId, name: &str, wanted: Wanted) -> Option<String> {
        let import = |file: &str| format!("add `import \"{file}\";`");
        if let Some(id) =
            self.look_up(scope, name, wanted, |_| true).filter(|&id| wanted.suits(self[id].kind))
        {
            let file = &model[self[id].file].name;
            let is_for_options = self.in_reach(id, Wanted::Option);
            return Some(if is_for_options {
                format!("`import option` leaves out the types of {file}")
            } else {
                import(file)
            });
        }
        let (path, last) = name.rsplit_once('.').unwrap_or(("", name));
        let namesake = self.namesake(model, last, wanted);
        // Only a leading dot gets past a nearer scope that has the same first word.
        let hidden =
            namesake.filter(|it| !path.is_empty() && format!(".{it}").ends_with(&format!(".{name}")));
        let meant = match (hidden, builtin::defining(name)) {
            (Some(full_name), _) => return Some(format!("did you mean `.{full_name}`?")),
            (None, Some(file)) => return Some(import(file)),
            (None, None) => namesake.or(primitive_for(name).filter(|_| wanted == Wanted::FieldType))?,
        };
        Some(format!("did you mean `{meant}`?"))
    }

    /// The full name of something in reach, in any scope, that is called `name`.
    fn namesake<'m>(&self, model: &'m Model, name: &str, wanted: Wanted) -> Option<&'m str> {
        let mut found = self.symbols.iter().filter_map(|scope| scope.members.get(name).copied());
        let id = found.find(|&id| wanted.suits(self[id].kind) && self.in_reach(id, wanted))?;
        let scope = match self[id].kind {
            Kind::Message(id) => &model[id].scope,
            Kind::Enum(id) => &model[id].scope,
            _ => &model.extensions.iter().find(|it| it.field.item.span == self[id].span)?.scope,
        };
        Some(&scope.full_name)
    }
}

fn defined_twice(name: &str, mut first: (Span, Kind), mut second: (Span, Kind)) -> Diagnostic {
    // Names are defined kind by kind, so the two are put in the order of the text for the error.
    if first.0.source == second.0.source && first.0.start > second.0.start {
        std::mem::swap(&mut first, &mut second);
    }
    let error = Diagnostic::new(second.0, format!("`{name}` is defined twice"));
    let error = error.related(first.0, format!("first here, as {}", first.1.describe()));
    match (first.1, second.1) {
        (Kind::EnumValue(one), Kind::EnumValue(other)) if one == other => error,
        (Kind::EnumValue(_), _) | (_, Kind::EnumValue(_)) => {
            error.help("an enum's values belong to the scope around the enum, so give them a prefix")
        }
        _ => error,
    }
}

/// The primitive type that other languages call `name`.
fn primitive_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "int" | "integer" | "i32" | "int8" | "int16" | "short" => "int32",
        "uint" | "u32" | "uint8" | "uint16" => "uint32",
        "long" | "i64" => "int64",
        "ulong" | "u64" => "uint64",
        "f32" | "float32" => "float",
        "f64" | "float64" | "number" => "double",
        "boolean" => "bool",
        "str" | "text" => "string",
        _ => return None,
    })
}
