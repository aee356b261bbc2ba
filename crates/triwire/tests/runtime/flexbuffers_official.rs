//! FlexBuffers against flatc, and against the example that the official tests use.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use serde_json::{Value, json};
use triwire::internal::flatbuffers::{Builder, Reader};

use crate::flexbuffers::{build, parse, print, random_value, values_at_each_width};
use crate::support::*;

fn path_in(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

/// Converts `input`, in a file that flatc knows by its `extension`, to the other format.
fn flatc(input: &[u8], extension: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), Path::new("data").with_extension(extension));
    fs::write(folder.join("holder.fbs"), "table Holder { flex: [ubyte] (flexbuffer); } root_type Holder;")
        .unwrap();
    fs::write(folder.join(&file), input).unwrap();
    let (arguments, output) = match extension {
        "json" => ("-b holder.fbs", "data.bin"),
        _ => ("-t --strict-json --raw-binary holder.fbs --", "data.json"),
    };
    let mut command = process::Command::new(path_in("FLATC"));
    assert!(command.current_dir(folder).args(arguments.split(' ')).arg(file).status().unwrap().success());
    fs::read(folder.join(output)).unwrap()
}

fn printed_by_flatc(flex: &[u8]) -> Value {
    let mut bytes = Vec::new();
    let mut builder = Builder::new(&mut bytes, &LIMITS);
    let root = builder.start(false, None);
    let gap = builder.bytes_wrapper(root, 1).unwrap();
    builder.start_vector(gap, flex.len(), 8);
    builder.out.put_slice(flex);
    builder.finish().unwrap();
    drop(builder);
    parse(str::from_utf8(&flatc(&bytes, "bin")).unwrap())["flex"].take()
}

fn built_by_flatc(value: &Value) -> triwire::internal::Result<Vec<u8>> {
    let bytes = flatc(json!({"flex": value}).to_string().as_bytes(), "json");
    let reader = Reader::new(&bytes);
    let field = reader.table(reader.follow(0)?)?.field(0).unwrap();
    let flex = reader.vector(reader.follow(field)?, 1)?;
    Ok(bytes[flex.start as usize..][..flex.len as usize].to_vec())
}

/// Values in which every part passes `suits_flatc`.
fn values(suits_flatc: fn(&Value) -> bool) -> impl Iterator<Item = Value> {
    fn all(value: &Value, test: fn(&Value) -> bool) -> bool {
        let items = value.as_array().into_iter().flatten();
        let members = value.as_object().into_iter().flat_map(|members| members.values());
        test(value) && items.chain(members).all(|value| all(value, test))
    }
    let mut rng = rng();
    let random = (0..).map(move |round| json!([random_value(&mut rng, round % 4)]));
    random.filter(move |value| all(value, suits_flatc)).take(200).chain(values_at_each_width())
}

#[test]
#[ignore = "needs flatc"]
fn flatc_prints_what_was_built() {
    for value in values(|_| true) {
        assert_eq!(printed_by_flatc(&build(&value.to_string()).unwrap()), value);
    }
}

#[test]
#[ignore = "needs flatc"]
fn what_flatc_built_is_printed() {
    // flatc reads no integer above `i64::MAX` into a FlexBuffer.
    for value in values(|value| value.is_i64() || !value.is_u64()) {
        assert_eq!(parse(&print(&built_by_flatc(&value).unwrap()).unwrap()), value);
    }
}

#[test]
#[ignore = "needs flatc and the corpus"]
fn the_gold_example_prints_as_in_flatc() {
    let bytes =
        fs::read(path_in("TRIWIRE_CORPUS").join("fbs/flatbuffers/gold_flexbuffer_example.bin")).unwrap();
    assert_eq!(parse(&print(&bytes).unwrap()), printed_by_flatc(&bytes));
}
