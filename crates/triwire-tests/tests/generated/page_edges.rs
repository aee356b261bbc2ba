//! Whole and cut messages that start at, and that end at, a page that cannot be read.

use triwire::Options;
use triwire::prelude::*;
use triwire_tests::{fbs, fbs_corners, proto, proto_corners};

use crate::differential::{every_cpu, for_random_messages};
use crate::fence::Fence;
use crate::support::*;
use crate::twins::Twins;

/// All that generated code makes of `input`. As a table of another schema, it is mostly damaged input.
fn outcomes(twins: &Twins, wire: Wire, input: &[u8], options: &Options) -> String {
    let owned = twins.read(wire, input, options).map(|message| message.write(Protobuf, options));
    match wire {
        Protobuf => format!("{owned:?} {:?}", (twins.through_view)(input, options)),
        FlatBuffers => format!(
            "{owned:?} {:?} {:?} {:?} {:?}",
            proto::MTable::verify_with(input, options),
            fbs::MTable::verify_with(input, options),
            proto_corners::old::MTable::verify_with(input, options),
            fbs_corners::app::MTable::verify_with(input, options),
        ),
        _ => format!("{owned:?}"),
    }
}

#[test]
fn a_message_is_read_alike_wherever_it_lies_and_is_cut() {
    let mut fence = Fence::new();
    let mut cpus = every_cpu().collect::<Vec<_>>().into_iter().cycle();
    for_random_messages(21, 3, false, |twins, protobuf| {
        for wire in Wire::ALL {
            let whole = twins.expected(Protobuf, protobuf, wire).unwrap();
            for len in (0..=whole.len()).filter(|&len| len < 100 || whole.len() - len < 64) {
                let options = cpus.next().unwrap();
                let expected = outcomes(twins, wire, &whole[..len], &options);
                fence.at_both_edges(&whole[..len], |input| {
                    assert_eq!(outcomes(twins, wire, input, &options), expected);
                });
            }
        }
    });
}
