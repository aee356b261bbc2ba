//! Writes the seeds of each target to `FOLDER/TARGET/`, and the words in them to `FOLDER/TARGET.dict`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::args_os().nth(1).expect("usage: seeds FOLDER"));
    for target in triwire_fuzz::TARGETS {
        let (folder, seeds) = (root.join(target.name), (target.seeds)());
        fs::create_dir_all(&folder)?;
        for (index, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(format!("seed-{index}")), seed)?;
        }
        let words =
            seeds.iter().flat_map(|seed| seed.split(|&byte| !byte.is_ascii_alphabetic() && byte != b'_'));
        let words: BTreeSet<_> = words.filter(|word| (3..32).contains(&word.len())).collect();
        let lines: String = words.iter().map(|word| format!("\"{}\"\n", word.escape_ascii())).collect();
        fs::write(folder.with_extension("dict"), lines)?;
    }
    Ok(())
}
