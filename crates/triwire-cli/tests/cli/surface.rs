//! The flags and the keys of `--json`. Scripts depend on them, so these lists only grow.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::{Folder, LINES};

const SCHEMA: &str = "-s --schema -I --include -t --type --max-schema-depth";
const READING: &str = "--from --decompress --max-depth --max-size --max-expansion";
const ALL_READING: &str = "--json-style --ignore-unknown --skip-bad --max-table-depth";
const JSON: &str = "--defaults --enum-numbers --pretty --hex";
const DOUBTS: &str = "--from-framing --from-header --ignore-trailing --allow-identifier";

const FLAGS: &[(&str, &[&str])] = &[
    ("compare", &["--json --html --round", SCHEMA, READING, ALL_READING, DOUBTS]),
    (
        "convert",
        &[
            "-o --output --to --to-framing --rejects --max-bad --select",
            JSON,
            SCHEMA,
            READING,
            ALL_READING,
            DOUBTS,
        ],
    ),
    (
        "diff",
        &[
            "--b-format --b-framing --b-header --hex --json --select --json-style --ignore-unknown --max-table-depth",
            SCHEMA,
            READING,
            DOUBTS,
        ],
    ),
    ("infer", &["--lang -o --output --read-as --round --skip-bad", READING]),
    (
        "inspect",
        &["--all --json --json-style --max-table-depth --from-framing --from-header", SCHEMA, READING],
    ),
    (
        "check",
        &[
            "-I --include -t --type --max-schema-depth --against --against-include --formats --data --json",
            READING,
            ALL_READING,
            DOUBTS,
        ],
    ),
    (
        "gen",
        &[
            "-I --include --max-schema-depth --lang -o --output --runtime",
            "--default-stubs --grpc-json --view-requests --table-requests",
            "--without --std-string --tonic --derive --type-attribute --field-attribute --extern-path",
            "--extern-prost --serde --shared-bytes",
        ],
    ),
    (
        "protoc",
        &[
            "-I --proto_path -o --descriptor_set_out --include_imports --encode --decode --decode_raw --version",
        ],
    ),
    (
        "flatc",
        &[
            "-b --binary -t --json -o -I --schema --root-type --size-prefixed --raw-binary --force-defaults",
            "--strict-json --defaults-json --natural-utf8 --unknown-json --ignore-unknown --ignore-trailing --version",
        ],
    ),
    ("completions", &[]),
];

const KEYS: &[(&str, &str)] = &[
    (
        "compare lines.jsonl -s item.proto",
        "records records_read sampled inferred formats formats.format formats.bytes formats.gzip_bytes \
         formats.zstd_bytes formats.gzip_stream_bytes formats.zstd_stream_bytes formats.encode_ns \
         formats.decode_ns formats.verify_ns formats.read_ns formats.read_field",
    ),
    (
        "inspect cut.stream -s item.proto --from protobuf-stream",
        "framing header convert wrappers format guess bytes map map.offset map.bytes map.hex map.record map.path map.part map.value \
         map.guess fields fields.name fields.bytes fields.overhead damage damage.offset damage.message",
    ),
    (
        "diff lines.jsonl other.jsonl -s item.proto",
        "differences differences.record differences.path differences.a differences.b records records.a records.b",
    ),
    ("check item.proto", "breaks errors"),
    (
        "check new.proto --against item.proto --data lines.jsonl",
        "breaks json_style findings findings.breaks findings.file findings.line findings.name findings.reason \
         data data.records data.difference data.difference.path data.difference.old data.difference.new \
         data.difference.error",
    ),
];

/// The names of each flag in the help of a command, apart from `--help`.
fn flags_of(command: &str) -> Vec<Vec<String>> {
    let help = Folder::new().run(&format!("{command} --help"), "").text();
    let headings = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
    let names = |line: &str| {
        let words = line.split_whitespace().take_while(|word| word.starts_with('-'));
        words.map(|word| word.trim_end_matches(',').to_owned()).collect::<Vec<_>>()
    };
    headings.map(names).filter(|names| names[0] != "-h").collect()
}

fn docs() -> String {
    let pages = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")).unwrap();
    let pages = pages.map(|page| page.unwrap().path()).filter(|path| path.extension().unwrap() == "md");
    pages.map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn the_commands_and_their_flags_are_these() {
    let help = Folder::new().run("--help", "").text();
    let commands = help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let commands = commands.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    assert!(commands.filter(|name| !["", "help"].contains(name)).eq(FLAGS.iter().map(|it| it.0)), "{help}");
    for (command, lists) in FLAGS {
        let expected = lists.iter().flat_map(|list| list.split(' ')).map(String::from);
        assert_eq!(BTreeSet::from_iter(flags_of(command).concat()), expected.collect(), "{command}");
    }
}

#[test]
fn a_flag_that_would_mean_nothing_is_refused() {
    for line in [
        "infer - --json-style plain",
        "infer - --ignore-unknown",
        "infer - --max-table-depth 9",
        "inspect - --ignore-unknown",
        "inspect - --skip-bad",
        "diff - --skip-bad",
    ] {
        Folder::new().run(line, "{}").fails(2, &[line.split(' ').nth(2).unwrap(), "tip:"]);
    }
}

#[test]
fn the_docs_name_each_flag() {
    let docs = docs();
    let words: BTreeSet<_> = docs.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
    let flags = FLAGS.iter().flat_map(|&(command, _)| flags_of(command));
    let missing = flags.filter(|names| !names.iter().any(|name| words.contains(name.as_str())));
    assert_eq!(missing.flatten().collect::<BTreeSet<_>>(), BTreeSet::new());
}

fn add_keys(value: &Value, prefix: &str, keys: &mut BTreeSet<String>) {
    value.as_array().into_iter().flatten().for_each(|element| add_keys(element, prefix, keys));
    for (key, value) in value.as_object().into_iter().flatten() {
        keys.insert(format!("{prefix}{key}"));
        add_keys(value, &format!("{prefix}{key}."), keys);
    }
}

#[test]
fn the_keys_of_json_are_these_and_the_help_names_each() {
    let folder = Folder::new();
    folder.write("lines.jsonl", LINES).write("cut.stream", b"\x02\x08\x07\x02\x08");
    folder.write("other.jsonl", "{}").write("new.proto", crate::PROTO.replace("string", "bool"));
    for (line, expected) in KEYS {
        let (output, mut keys) = (folder.run(&format!("{line} --json"), "").0.stdout, BTreeSet::new());
        add_keys(&serde_json::from_slice(&output).unwrap(), "", &mut keys);
        assert_eq!(keys, expected.split(' ').map(String::from).collect(), "{line}");
        let help = folder.run(&format!("{} --help", line.split(' ').next().unwrap()), "").text();
        for key in keys.iter().filter_map(|key| key.rsplit('.').next()) {
            assert!(help.contains(&format!("`{key}`")), "{key} of {line}");
        }
    }
}
