//! Runs the generator, for a build script or for its text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use triwire_schema::mapping::Mapping;
use triwire_schema::model::Model;

use crate::{Config, Error, rust};

impl Config {
    /// For a build script: generates code for the files and all that they import, where
    /// `triwire::include_schema!` finds it by the name of the first. Cargo runs the script again when
    /// any of them changes.
    pub fn compile(&self, files: &[impl AsRef<Path>]) -> Result<(), Error> {
        let folder = env::var_os("OUT_DIR").ok_or_else(|| {
            Error::new("OUT_DIR is not set: outside a build script, use `Config::generate`".into())
        })?;
        let model = self.load(files)?;
        let read = model.files.iter().map(|file| Path::new(model.sources.path(file.source)));
        let paths: BTreeSet<_> = read.chain(files.iter().map(AsRef::as_ref)).collect();
        // The files that are built in, or that lie in a binary schema, have no path.
        for path in paths.into_iter().filter(|path| path.is_file()) {
            println!("cargo:rerun-if-changed={}", path.display());
        }
        let mut name = files[0].as_ref().file_name().unwrap_or_default().to_owned();
        name.push(".rs");
        let (path, code) = (Path::new(&folder).join(name), self.module(&model)?);
        claim(&path, files[0].as_ref())?;
        fs::write(&path, code)
            .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
    }

    /// The code for the files and all that they import, as the text of one module.
    pub fn generate(&self, files: &[impl AsRef<Path>]) -> Result<String, Error> {
        self.module(&self.load(files)?)
    }

    fn module(&self, model: &Model) -> Result<String, Error> {
        rust::module(&Mapping::new(model), &rust::Rust::new(self.clone(), model)?)
    }

    fn load(&self, files: &[impl AsRef<Path>]) -> Result<Model, Error> {
        if files.is_empty() {
            return Err(Error::new("no schema file is given".into()));
        }
        self.compiler.compile(files)
    }
}

/// Fails if this build script has already written `output`, since that code would be lost.
fn claim(output: &Path, schema: &Path) -> Result<(), Error> {
    static WRITTEN: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
    let earlier = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).insert(output.into(), schema.into());
    earlier.map_or(Ok(()), |earlier| {
        Err(Error::new(format!(
            "the code for {} would replace that for {}, as it goes by the file's name: \
             give both to one call, or write the result of `Config::generate` to a file of your own",
            schema.display(),
            earlier.display()
        )))
    })
}
