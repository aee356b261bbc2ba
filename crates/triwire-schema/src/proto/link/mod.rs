//! Turns a file's tree into model: defines its names, resolves references and features, and checks
//! every rule that the grammar does not express.
//!
//! Messages and enums are declared first, so that a field may name a type from further down.

mod default;
mod enums;
mod extension;
mod field;
mod message;
mod service;

use std::collections::{HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use super::edition::{self, E2023};
use super::features::{Exports, FeatureSet, Style};
use super::names;
use super::options::{Catalog, Interpreter, Settings, Target};
use super::ranges::Ranges;
use super::symbols::{Kind, SymbolId, Symbols, Wanted};
use super::tree::{self, Name};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    Annotation, File, FileId, Import, ImportKind, Item, MessageId, Model, Scope, SourceId, Span, Syntax,
    Visibility,
};

/// Every full name repeats the names around it, so without a bound a small file could fill memory.
pub const MAX_FULL_NAME: usize = 2048;
/// protoc's bounds on a package: its length and its number of parts.
const MAX_PACKAGE: (usize, usize) = (511, 101);

/// What later files need to know of earlier ones, beyond the model.
#[derive(Default)]
pub struct Linker {
    symbols: Symbols,
    catalog: Catalog,
    extension_ranges: HashMap<MessageId, Ranges<extension::Declarations>>,
    /// The latest extension to take each number.
    extension_numbers: HashMap<(MessageId, i64), Span>,
    /// The positions of the extensions whose numbers were taken already.
    shadowed: HashSet<usize>,
    /// The files with `optimize_for = LITE_RUNTIME`.
    lite: HashSet<FileId>,
}

/// The file or the message that declarations stand in.
#[derive(Clone, Copy)]
struct Context {
    symbol: SymbolId,
    message: Option<MessageId>,
    features: FeatureSet,
}

/// A declaration's options. The custom ones may be defined further down, so they are read last.
struct Pending {
    target: Target,
    span: Span,
    scope: SymbolId,
    settings: Rc<Settings>,
}

struct FileLinker<'a> {
    shared: &'a mut Linker,
    model: &'a mut Model,
    file: FileId,
    edition: u32,
    top: Context,
    first_message: usize,
    /// One for each message of the tree.
    contexts: Vec<Context>,
    pending: Vec<Pending>,
}

impl Linker {
    /// Adds a file to the model, where its `imports` are already.
    pub fn link(
        &mut self,
        model: &mut Model,
        name: String,
        source: SourceId,
        mut tree: tree::File,
        imports: Vec<Import>,
    ) -> Result<FileId> {
        let (file, edition) = (FileId(model.files.len()), tree.edition);
        model.files.push(File {
            name,
            syntax: Syntax::Proto(edition),
            package: tree.package.as_ref().map_or(Ok(String::new()), checked_package)?,
            imports,
            root_type: None,
            file_identifier: None,
            file_extension: None,
            data: None,
            options: Vec::new(),
            source,
        });
        let symbol = self.symbols.enter_file(model, tree.package.as_ref())?;
        let preset = FeatureSet::preset(edition);
        let features = if tree.is_restored { preset.without_source_rules() } else { preset };
        let mut linker = FileLinker {
            first_message: model.messages.len(),
            shared: self,
            model,
            file,
            edition,
            top: Context { symbol, message: None, features },
            contexts: Vec::new(),
            pending: Vec::new(),
        };
        linker.file_options(&mut tree)?;
        linker.definitions(tree)?;
        Ok(file)
    }

    /// Takes the shadowed extensions out of the model's list, now that no option can refer to them.
    pub fn finish(self, model: &mut Model) {
        for (index, extension) in mem::take(&mut model.extensions).into_iter().enumerate() {
            let is_shadowed = self.shadowed.contains(&index);
            let list =
                if is_shadowed { &mut model.details.shadowed_extensions } else { &mut model.extensions };
            list.push(extension);
        }
    }
}

fn checked_package(name: &Name) -> Result<String> {
    let (length, parts) = MAX_PACKAGE;
    if name.text.len() > length || name.text.split('.').count() > parts {
        let message = format!("this package name is over the limit of {length} characters or {parts} parts");
        return Err(Diagnostic::new(name.span, message));
    }
    Ok(name.text.clone())
}

impl FileLinker<'_> {
    fn file_options(&mut self, tree: &mut tree::File) -> Result<()> {
        let start = Span::new(self.model[self.file].source, 0..0);
        let settings = self.settings(&tree.options, Target::File, start, self.top.symbol)?;
        self.top.features = self.top.features.with(&settings);
        self.model[self.file].options = mem::take(&mut tree.options);
        if let Some(("LEGACY_REQUIRED", span)) = settings.feature("field_presence") {
            return Err(Diagnostic::new(span, "fields can only be made required one by one"));
        }
        if let Some(span) = settings.enabled("java_string_check_utf8").filter(|_| self.edition >= E2023) {
            let message =
                format!("`java_string_check_utf8` is not allowed in {}", edition::describe(self.edition));
            return Err(Diagnostic::new(span, message).help("use `features.(pb.java).utf8_validation`"));
        }
        if let Some(package) = tree.package.as_ref().filter(|_| self.top.features.style > Style::Legacy) {
            names::check_style(&package.text, package.span, Target::File)?;
        }
        self.check_lite(tree, &settings)
    }

    /// Checks the rules of `LITE_RUNTIME`. That runtime has no descriptors, so nothing that needs them may
    /// use it.
    fn check_lite(&mut self, tree: &tree::File, settings: &Settings) -> Result<()> {
        if let Some(("LITE_RUNTIME", _)) = settings.choice("optimize_for") {
            self.shared.lite.insert(self.file);
            let generic =
                settings.enabled("cc_generic_services").or(settings.enabled("java_generic_services"));
            return match generic.filter(|_| !tree.services.is_empty()) {
                Some(span) => {
                    Err(Diagnostic::new(span, "a `LITE_RUNTIME` file cannot have generic services"))
                }
                None => Ok(()),
            };
        }
        for (import, written) in self.model[self.file].imports.iter().zip(&tree.imports) {
            if import.kind != ImportKind::OptionsOnly && self.shared.lite.contains(&import.file) {
                let message = "only a file with `optimize_for = LITE_RUNTIME` can import another such file";
                return Err(Diagnostic::new(written.path.span, message));
            }
        }
        Ok(())
    }

    fn definitions(&mut self, tree: tree::File) -> Result<()> {
        let bodies =
            tree.messages.into_iter().map(|it| self.declare_message(it)).collect::<Result<Vec<_>>>()?;
        tree.enums.into_iter().try_for_each(|it| self.enumeration(it))?;
        bodies.into_iter().try_for_each(|it| self.message_body(it))?;
        tree.extends.into_iter().try_for_each(|it| self.extend(it))?;
        tree.services.into_iter().try_for_each(|it| self.service(it))?;
        mem::take(&mut self.pending).iter().try_for_each(|it| self.encode_options(it))
    }

    fn context(&self, parent: Option<usize>) -> Context {
        parent.map_or(self.top, |index| self.contexts[index])
    }

    /// The id of a message of this file's tree.
    fn message_id(&self, index: usize) -> MessageId {
        MessageId(self.first_message + index)
    }

    /// What is done for every named declaration: its options are read and its name is defined.
    fn declare(
        &mut self,
        item: &mut Item,
        (target, kind): (Target, Kind),
        outer: Context,
    ) -> Result<(Context, Rc<Settings>)> {
        let settings = self.settings(&item.options, target, item.span, outer.symbol)?;
        self.shared.catalog.add_usage(item.span, &settings)?;
        let features = outer.features.with(&settings);
        if features.style > Style::Legacy {
            names::check_style(&item.name, item.span, target)?;
        }
        item.deprecated = settings.enabled("deprecated").is_some();
        let symbol = self.shared.symbols.define(outer.symbol, &item.name, item.span, kind)?;
        Ok((Context { symbol, features, ..outer }, settings))
    }

    /// Reads the standard options of the declaration at `span`.
    fn settings(
        &mut self,
        options: &[Annotation],
        target: Target,
        span: Span,
        scope: SymbolId,
    ) -> Result<Rc<Settings>> {
        let settings = Rc::new(Settings::read(options, target, self.edition)?);
        // A descriptor's options come encoded.
        if !options.is_empty() && !self.model.details.options.contains_key(&(target, span)) {
            self.pending.push(Pending { target, span, scope, settings: settings.clone() });
        }
        Ok(settings)
    }

    fn encode_options(&mut self, &Pending { target, span, scope, ref settings }: &Pending) -> Result<()> {
        let Linker { symbols, catalog, .. } = &mut *self.shared;
        let (model, file, edition) = (&*self.model, self.file, self.edition);
        let bytes = Interpreter { model, symbols, catalog, file, edition, target, scope }.encode(settings)?;
        if !bytes.is_empty() {
            self.model.details.options.insert((target, span), bytes);
        }
        Ok(())
    }

    fn resolve(&self, scope: SymbolId, name: &Name, wanted: Wanted) -> Result<Kind> {
        self.shared.symbols.resolve(self.model, scope, name, wanted)
    }

    fn resolve_message(&self, scope: SymbolId, name: &Name) -> Result<MessageId> {
        match self.resolve(scope, name, Wanted::Message)? {
            Kind::Message(id) => Ok(id),
            _ => unreachable!("only a message suits `Wanted::Message`"),
        }
    }

    fn scope(&self, item: &Item, outer: Context, visibility: Visibility) -> Result<Scope> {
        let prefix =
            outer.message.map_or(&self.model[self.file].package, |id| &self.model[id].scope.full_name);
        let full_name = if prefix.is_empty() { item.name.clone() } else { format!("{prefix}.{}", item.name) };
        if full_name.len() > MAX_FULL_NAME {
            let message = format!("the full name of this is over the limit of {MAX_FULL_NAME} characters");
            return Err(Diagnostic::new(item.span, message));
        }
        Ok(Scope { file: self.file, parent: outer.message, full_name, visibility })
    }

    /// The scope of a message or an enum, whose visibility also decides who may use its `symbol`.
    fn type_scope(
        &mut self,
        item: &Item,
        symbol: SymbolId,
        outer: Context,
        visibility: Visibility,
    ) -> Result<Scope> {
        self.shared.symbols[symbol].is_local = match (visibility, outer.features.exports) {
            (Visibility::Export, _) | (Visibility::Unstated, Exports::All) => false,
            (Visibility::Unstated, Exports::TopLevel) => outer.message.is_some(),
            _ => true,
        };
        self.scope(item, outer, visibility)
    }
}

fn strict_export(item: &Item) -> Diagnostic {
    Diagnostic::new(item.span, "a nested type cannot be exported when `default_symbol_visibility` is STRICT")
        .help("move it to the top level")
}
