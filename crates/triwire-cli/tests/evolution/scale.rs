//! Large and recursive schemas, and schemas against their own exports.

use triwire_schema::evolution::Format;
use triwire_schema::mapping::Style;
use triwire_schema::{Compiler, export};

use crate::Subject;

/// `M` leads into a cycle of `len` types, each of which has two fields of the next.
fn cycle(prefix: &str, len: usize, last_number: &str) -> Subject {
    let message = |at: usize| {
        let (next, number) = ((at + 1) % len, if at + 1 == len { last_number } else { "int32" });
        format!("message {prefix}{at} {{ {prefix}{next} a = 1; {prefix}{next} b = 2; {number} n = 3; }}\n")
    };
    let messages: String = (0..len).map(message).collect();
    Subject::new(format!("syntax = 'proto3'; message M {{ {prefix}0 a = 1; }}\n{messages}")).unwrap()
}

#[test]
fn an_edit_is_found_once_at_the_end_of_a_long_cycle_of_renamed_types() {
    let report = cycle("Old", 5000, "int32").check(&cycle("New", 5000, "int64"), Style::Proto);
    let breaks: Vec<_> = report.findings.iter().filter(|finding| !finding.breaks.is_empty()).collect();
    let [finding] = breaks[..] else { panic!("{breaks:?}") };
    assert_eq!((&*finding.name, finding.location.line), ("New4999.n", 5001));
    assert_eq!((&finding.breaks[..], report.pairs.len()), (&[Format::FlatBuffers][..], 5001));
}

#[test]
fn cycles_that_pair_every_type_with_every_other_reach_a_limit() {
    let (old, new) = (cycle("Old", 1000, "int32"), cycle("New", 1001, "int32"));
    let error = old.change_to(&new, Style::Proto).check(None).err().unwrap();
    assert!(error.to_string().contains("over the limit"), "{error}");
}

#[test]
fn an_export_reads_the_format_that_it_is_made_for() {
    let proto = "syntax = 'proto3'; enum E { A = 0; B = 1; }
        message M { sint32 a = 1; optional E e = 3; map<string, M> m = 4; repeated bytes b = 5;
                    oneof o { string s = 6; M next = 7; } int32 high = 1024; int32 higher = 5000; }";
    let fbs = "enum E:byte { A, B } struct S { x:[short:2]; } table T { k:string (key); } union U { T, S }
        table M { a:short = 3; e:E = B; s:S; t:[T]; u:U; us:[U]; b:[ubyte]; } root_type M;";
    let model = |name, text: &str| Compiler::default().compile_text(name, text.as_bytes()).unwrap();
    let exported_fbs = export::to_fbs(&model("a.proto", proto)).unwrap();
    let exported_proto = export::to_proto(&model("a.fbs", fbs)).unwrap();
    for (old, new, format) in
        [(proto, exported_fbs, Format::FlatBuffers), (fbs, exported_proto, Format::Protobuf)]
    {
        let report = Subject::new(old.into()).unwrap().check(&Subject::new(new).unwrap(), Style::Proto);
        assert!(!report.breaks(format), "{:#?}", report.findings);
    }
}
