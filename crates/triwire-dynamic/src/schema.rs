//! Loads a schema, and finds its message types.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use triwire::Descriptor;
use triwire::internal::rules::spelling::closest;
use triwire_schema::Compiler;
use triwire_schema::mapping::Mapping;
use triwire_schema::model::Model;

use crate::compiled::CompiledPlan;
use crate::{MessageType, SchemaError};

/// A compiled `.proto` or `.fbs`, with all that it imports. Clones share it.
///
/// ```
/// use triwire_dynamic::Schema;
///
/// let schema = Schema::from_fbs("table Probe { site: string; }")?;
/// assert_eq!(schema.root()?.name(), "Probe");
///
/// let mistake = Schema::from_fbs("table Probe { site: strng; }").unwrap_err();
/// assert!(mistake.to_string().contains("schema.fbs:1:21"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Schema {
    pub(crate) plan: Arc<CompiledPlan>,
    /// The types that [`Schema::root`] may mean.
    roots: Arc<[usize]>,
    /// See [`Schema::root_choices`].
    root_choices: usize,
}

/// Settings for compiling a schema.
///
/// ```
/// use triwire_dynamic::{Schema, SchemaOptions};
///
/// let options = SchemaOptions::new().include("../../examples/weather");
/// let text = r#"syntax = "proto3"; import "weather.proto"; message Day { repeated weather.Report hours = 1; }"#;
/// assert_eq!(Schema::from_proto_with(text, &options)?.root()?.name(), "Day");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SchemaOptions(Compiler);

impl SchemaOptions {
    /// No include folder, and the default limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder to search for imports. A schema's own folder is searched last.
    pub fn include(self, folder: impl Into<PathBuf>) -> Self {
        Self(self.0.include(folder))
    }

    /// How deep the declarations of messages, and structs, may nest. The default is 31.
    ///
    /// The values of options may nest as deep, or 100 levels if that is more.
    ///
    /// ```
    /// # use triwire_dynamic::{Schema, SchemaOptions};
    /// let text = "struct Point { x: int; } struct Line { from: Point; to: Point; }";
    /// assert!(Schema::from_fbs_with(text, &SchemaOptions::new().max_schema_depth(2)).is_ok());
    /// assert!(Schema::from_fbs_with(text, &SchemaOptions::new().max_schema_depth(1)).is_err());
    /// ```
    pub fn max_schema_depth(self, levels: u32) -> Self {
        Self(self.0.max_depth(levels as usize))
    }
}

impl Schema {
    /// Compiles a `.proto`, a `.fbs`, a descriptor set or a `.bfbs`. Imports are looked for in its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SchemaError> {
        Self::load_with(path, &SchemaOptions::new())
    }

    /// As [`Schema::load`], with options.
    pub fn load_with(path: impl AsRef<Path>, options: &SchemaOptions) -> Result<Self, SchemaError> {
        options.0.compile(&[path]).map(|model| Self::new(&model))
    }

    /// Compiles several schemas, of any kinds, so that an `Any` may hold a type of any of them. [`Schema::root`] is
    /// that of the first. Files of one kind may import and extend each other. Where two kinds declare the same
    /// name, the earlier counts.
    pub fn load_all(paths: &[impl AsRef<Path>], options: &SchemaOptions) -> Result<Self, SchemaError> {
        Self::compile_all(&options.0, paths, |_| ())
    }

    /// As [`Schema::load_all`], and shows each model to `seen`.
    #[doc(hidden)]
    pub fn compile_all(
        compiler: &Compiler,
        paths: &[impl AsRef<Path>],
        mut seen: impl FnMut(&Model),
    ) -> Result<Self, SchemaError> {
        let mut compile =
            |files: &[&Path]| compiler.compile(files).inspect(&mut seen).map(|it| Mapping::new(&it));
        // A later schema may use the root of the first, which must not keep that from being the root.
        let first = Self::with_mapping(compile(&Vec::from_iter(paths.first().map(AsRef::as_ref)))?);
        let (groups @ [own, ..], 2..) = (&Compiler::by_language(paths)[..], paths.len()) else {
            return Ok(first);
        };
        let mut mapping = if own.len() == 1 { first.plan.mapping.clone() } else { compile(own)? };
        for group in &groups[1..] {
            mapping.append(compile(group)?);
        }
        let plan = CompiledPlan::new(mapping);
        let roots =
            first.roots.iter().filter_map(|&root| plan.find(&first.plan.message(root).full_name)).collect();
        Ok(Self { plan, roots, ..first })
    }

    /// Compiles the text of a `.proto`. It may import the well-known types.
    pub fn from_proto(text: &str) -> Result<Self, SchemaError> {
        Self::from_proto_with(text, &SchemaOptions::new())
    }

    /// As [`Schema::from_proto`], with options.
    pub fn from_proto_with(text: &str, options: &SchemaOptions) -> Result<Self, SchemaError> {
        options.0.compile_text("schema.proto", text.as_bytes()).map(|model| Self::new(&model))
    }

    /// Compiles the text of a `.fbs`.
    pub fn from_fbs(text: &str) -> Result<Self, SchemaError> {
        Self::from_fbs_with(text, &SchemaOptions::new())
    }

    /// As [`Schema::from_fbs`], with options.
    pub fn from_fbs_with(text: &str, options: &SchemaOptions) -> Result<Self, SchemaError> {
        options.0.compile_text("schema.fbs", text.as_bytes()).map(|model| Self::new(&model))
    }

    /// Compiles the schema that a generated type carries.
    ///
    /// ```
    /// use triwire::{Reflect, well_known::Duration};
    ///
    /// let schema = triwire_dynamic::Schema::from_descriptor(Duration::DESCRIPTOR)?;
    /// assert_eq!(schema.message(Duration::FULL_NAME)?.name(), "google.protobuf.Duration");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_descriptor(descriptor: Descriptor) -> Result<Self, SchemaError> {
        Compiler::compile_descriptor(descriptor).map(|model| Self::new(&model))
    }

    /// For a schema that is compiled already.
    #[doc(hidden)]
    pub fn new(model: &Model) -> Self {
        Self::with_mapping(Mapping::new(model))
    }

    /// For a mapping that was changed to follow a habit of protoc or flatc.
    #[doc(hidden)]
    pub fn with_mapping(mapping: Mapping) -> Self {
        let roots = mapping.natural_roots();
        let roots = if roots.is_empty() { named_root(&mapping) } else { roots };
        let root_choices = mapping.root_choices();
        Self { plan: CompiledPlan::new(mapping), roots: roots.into(), root_choices }
    }

    /// The type that has this full name, or the only one whose name ends in it.
    ///
    /// ```
    /// # use triwire_dynamic::Schema;
    /// let schema = Schema::from_fbs("namespace sea; table Probe {} table Buoy {} namespace sky; table Probe {}")?;
    /// assert_eq!(schema.message("Buoy")?.name(), "sea.Buoy");
    /// assert_eq!(schema.message("sky.Probe")?.name(), "sky.Probe");
    /// assert!(schema.message("Probe").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn message(&self, name: &str) -> Result<MessageType, SchemaError> {
        let name = name.strip_prefix('.').unwrap_or(name);
        if let Some(index) = self.plan.find(name) {
            return Ok(self.plan.ty(index));
        }
        let full_name = |index: usize| self.plan.message(index).full_name.as_str();
        let ends_in_name =
            |&index: &usize| full_name(index).strip_suffix(name).is_some_and(|rest| rest.ends_with('.'));
        let cause = match &self.plan.roots().filter(ends_in_name).collect::<Vec<_>>()[..] {
            &[index] => return Ok(self.plan.ty(index)),
            [] => {
                let names = || self.plan.roots().map(full_name);
                let hint = closest(name, names().chain(names().filter_map(|name| name.rsplit('.').next())));
                let hint = hint.map_or(String::new(), |hint| format!("; did you mean `{hint}`?"));
                format!("the schema has no message or table `{name}`{hint}")
            }
            several => format!("`{name}` is ambiguous: it may mean {}", self.list(several)),
        };
        Err(SchemaError::new(cause))
    }

    /// The schema's `root_type`, or else its only message that no other uses. If all are used, it is `Root`.
    ///
    /// ```
    /// # use triwire_dynamic::Schema;
    /// let schema = Schema::from_fbs("table Probe {} table Fleet { probes: [Probe]; }")?;
    /// assert_eq!(schema.root()?.name(), "Fleet");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn root(&self) -> Result<MessageType, SchemaError> {
        Err(SchemaError::new(match &*self.roots {
            &[index] => return Ok(self.plan.ty(index)),
            [] => "the schema has no root: it declares no message or table that no other uses".into(),
            several => format!("the schema has several possible roots: {}", self.list(several)),
        }))
    }

    /// Among how many types [`Schema::root`] chooses.
    #[doc(hidden)]
    pub fn root_choices(&self) -> usize {
        self.root_choices
    }

    fn list(&self, types: &[usize]) -> String {
        const SHOWN: usize = 8;
        let names =
            types.iter().take(SHOWN).map(|&index| format!("`{}`", self.plan.message(index).full_name));
        let more = (types.len() > SHOWN).then(|| format!("and {} more", types.len() - SHOWN));
        names.chain(more).collect::<Vec<_>>().join(", ")
    }
}

/// Where all types are used, the root is among some that use each other, and only its name can tell.
fn named_root(mapping: &Mapping) -> Vec<usize> {
    mapping.own_tables().filter(|&ty| mapping.messages[ty].declared.name == "Root").collect()
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.plan.roots().map(|index| self.plan.ty(index))).finish()
    }
}
