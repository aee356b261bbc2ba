//! The files that come with protoc, as bare declarations.

macro_rules! files {
    ($($name:literal)*) => {
        &[$((concat!("google/protobuf/", $name, ".proto"), include_str!(concat!($name, ".proto")))),*]
    };
}

const FILES: &[(&str, &str)] = files! {
    "any" "api" "duration" "empty" "field_mask" "source_context" "struct" "timestamp" "type" "wrappers"
    "descriptor" "compiler/plugin" "c_sharp_features" "cpp_features" "go_features" "java_features"
};

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    FILES.iter().map(|file| file.0)
}

pub fn text(name: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}

/// The file to import for a type such as `google.protobuf.Timestamp`.
pub fn defining(full_name: &str) -> Option<&'static str> {
    let name = full_name.trim_start_matches('.').strip_prefix("google.protobuf.")?;
    let defines =
        |text: &str| ["message", "enum"].iter().any(|word| text.contains(&format!("\n{word} {name} {{")));
    FILES
        .iter()
        .find(|file| file.1.contains("package google.protobuf;") && defines(file.1))
        .map(|file| file.0)
}
