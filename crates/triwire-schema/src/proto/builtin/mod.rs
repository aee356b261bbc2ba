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

/// The file to import for a type such as `google.protobuf.Timestamp`, or for features such as `pb.cpp`.
pub fn defining(full_name: &str) -> Option<&'static str> {
    let (package, name) = full_name.trim_start_matches('.').rsplit_once('.')?;
    let package = format!("package {package};");
    let forms = [format!("\nmessage {name} {{"), format!("\nenum {name} {{"), format!("Features {name} =")];
    let defines = |text: &str| text.contains(&package) && forms.iter().any(|form| text.contains(form));
    FILES.iter().find(|file| defines(file.1)).map(|file| file.0)
}
