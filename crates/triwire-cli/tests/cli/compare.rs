use serde_json::Value;

use crate::{DELIMITED, Folder, LINES, gzip, zstd};

fn figures(folder: &Folder, flags: &str, input: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(&folder.run(&format!("compare - -s item.proto --json {flags}"), input).ok())
        .unwrap()
}

#[test]
fn sizes_are_those_of_the_real_bytes() {
    let folder = Folder::new();
    let report = figures(&folder, "--from protobuf-stream", DELIMITED);
    assert_eq!((&report["records"], &report["sampled"]), (&2.into(), &false.into()));
    let streams = [("json", "jsonl"), ("protobuf", "protobuf-stream"), ("flatbuffers", "flatbuffers-stream")];
    for (index, (format, stream)) in streams.into_iter().enumerate() {
        let convert =
            |to, input| folder.run(&format!("convert -s item.proto --from jsonl --to {to}"), input).ok();
        let each =
            |line| if format == "json" { <[u8]>::trim_ascii(line).to_vec() } else { convert(format, line) };
        let messages: Vec<_> = LINES.split_inclusive(|&byte| byte == b'\n').map(each).collect();
        let total =
            |pack: fn(&[u8]) -> Vec<u8>| messages.iter().map(|message| pack(message).len()).sum::<usize>();
        let row = &report["formats"][index];
        assert_eq!(row["format"], format);
        assert_eq!(row["bytes"], total(<[u8]>::to_vec));
        assert_eq!(row["gzip_bytes"], total(gzip));
        assert_eq!(row["zstd_bytes"], total(zstd));
        assert_eq!(row["gzip_stream_bytes"], gzip(&convert(stream, LINES)).len());
        assert_eq!(row["zstd_stream_bytes"], zstd(&convert(stream, LINES)).len());
        assert!(row["encode_ns"].is_f64() && row["decode_ns"].is_f64());
        assert_eq!([row["verify_ns"].is_f64(), row["read_ns"].is_f64()], [format == "flatbuffers"; 2]);
    }
}

#[test]
fn one_large_message_is_its_own_stream() {
    let (folder, json) = (Folder::new(), format!(r#"{{"note":"{}"}}"#, "abc".repeat(400_000)));
    let report = figures(&folder, "--from json", &json);
    let protobuf = folder.run("convert -s item.proto --from json --to protobuf", &json).ok();
    for (index, bytes) in [json.as_bytes(), &protobuf].into_iter().enumerate() {
        let row = &report["formats"][index];
        assert_eq!(row["bytes"], bytes.len());
        assert_eq!([&row["gzip_bytes"], &row["gzip_stream_bytes"]], [gzip(bytes).len(); 2]);
    }
}

#[test]
fn the_table_fits_and_owns_up() {
    let text =
        Folder::new().write("data.jsonl", LINES.repeat(100)).run("compare data.jsonl -s item.fbs", "").text();
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    for words in ["200 records of Item", "Protobuf is smallest", "only 2 distinct records", "run-time engine"]
    {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn unknown_data_is_refused_or_dropped_for_every_format() {
    let (folder, input) = (Folder::new(), b"\x08\x01\x78\x01");
    folder.run("compare - -s item.proto --from protobuf", input).fails(1, &["15", "--ignore-unknown"]);
    assert_eq!(figures(&folder, "--from protobuf --ignore-unknown", input)["formats"][1]["bytes"], 2);
}

#[test]
fn bad_or_empty_input_is_an_error() {
    let (folder, command) = (Folder::new(), "compare - -s item.proto --from jsonl");
    let input = format!("{}{}", "{}\n".repeat(2), "{\"id\":[]}\n".repeat(5000));
    folder.run(command, input).fails(1, &["id", "record 3, line 3"]);
    folder.run(command, "\n").fails(1, &["no record"]);
}

#[test]
fn json_is_measured_as_it_was_given() {
    let given = r#"{"id":0,"note":null}|{"note":"a \" \\","id":null}|{"note":"\u00e9 // '"}"#;
    let lines = given.replace('|', "\n") + "\n";
    let spaced = lines.replace('{', "{\r\n\t").replace("\":", "\" : ");
    let folder = Folder::new();
    folder.write("data.json", spaced);
    let total =
        |pack: fn(&[u8]) -> Vec<u8>| given.split('|').map(|it| pack(it.as_bytes()).len()).sum::<usize>();
    for schema in ["", "-s item.proto", "-s item.fbs"] {
        let report: Value =
            serde_json::from_slice(&folder.run(&format!("compare data.json --json {schema}"), "").ok())
                .unwrap();
        let row = &report["formats"][0];
        assert_eq!(row["bytes"], total(<[u8]>::to_vec));
        assert_eq!(row["gzip_bytes"], total(gzip));
        assert_eq!(row["zstd_stream_bytes"], zstd(lines.as_bytes()).len());
    }
    let dialect =
        folder.run("compare - -s item.fbs --from json --json", "{ // a\n note: 'b \"' /* c */ }").ok();
    assert_eq!(
        serde_json::from_slice::<Value>(&dialect).unwrap()["formats"][0]["bytes"],
        "{note:'b \"'}".len()
    );
    let page = folder.run("compare - --html -", r#"{"id":1,"unused":null}"#).text();
    assert!(
        page.contains("JSON, 22 B") && page.contains("<code>unused") && page.contains("takes 8 B"),
        "{page}"
    );
}
