//! Runs triwire's code generator on each schema in `bench/workloads`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use triwire_build::Config;

fn main() -> Result<()> {
    let (workloads, out) = (Path::new("../workloads"), PathBuf::from(env::var("OUT_DIR")?));
    println!("cargo:rerun-if-changed={}", workloads.display());
    let mut folders = fs::read_dir(workloads)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| folder.join("schema.proto").exists());
    folders.sort();
    for (name, config) in [("default", Config::new()), ("string", Config::new().std_string(true))] {
        for language in ["proto", "fbs"] {
            let code =
                folders.iter().map(|folder| config.generate(&[folder.join(format!("schema.{language}"))]));
            fs::write(out.join(format!("{name}_{language}.rs")), code.collect::<Result<String, _>>()?)?;
        }
    }
    Ok(())
}
