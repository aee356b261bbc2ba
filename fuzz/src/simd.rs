//! Each instruction set against the plain one: in the kernels, and through whole codecs.

use triwire::dispatch;
use triwire::internal::mem::window::Window;
use triwire::internal::simd::{BLOCK, Cpu, Isa, Portable};

use crate::case::Case;
use crate::support::*;
use crate::twins::expected;

pub fn simd(data: &[u8]) -> bool {
    let Some(case) = Case::new(data, &Wire::ALL, &Wire::ALL) else { return false };
    let plain = kernels(Portable, &case.input, case.number);
    assert_eq!(plain.0, str::from_utf8(&case.input).is_ok());
    for cpu in Cpu::all() {
        assert_eq!(dispatch!(cpu, |isa| kernels(isa, &case.input, case.number)), plain, "{cpu:?}");
    }
    let outcomes: Vec<_> = Cpu::all().map(|cpu| (cpu, codecs(&case, cpu))).collect();
    for (cpu, outcome) in &outcomes[1..] {
        assert_eq!(outcome, &outcomes[0].1, "{cpu:?}");
    }
    outcomes[0].1[0].is_ok()
}

/// Whether `bytes` are UTF-8, and what each kernel makes of every 16th position from `first`.
fn kernels<I: Isa>(isa: I, bytes: &[u8], first: usize) -> (bool, Vec<Kernels>) {
    let at = |start: usize| {
        let rest = &bytes[start..];
        let block = Window::from(rest).head(isa);
        let head = isa.to_bytes(block);
        let word = u64::from_le_bytes(*head.first_chunk().unwrap());
        // What follows a window must not matter.
        let window = Window::new(rest, 0..rest.len().min(start % (3 * BLOCK)) as u32);
        Kernels {
            head,
            masks: [
                isa.high_bits(block),
                isa.json_specials(block),
                isa.non_digits(block),
                isa.equal(block, Window::from(bytes).head(isa)),
            ],
            is_utf8: window.is_utf8(isa),
            varint: isa.leading_varint(&word.to_le_bytes()),
            septets: isa.spread_septets(word),
            parsed: isa.parse_digits(head.first_chunk().unwrap()),
            printed: isa.print_digits(word % 10u64.pow(16)),
        }
    };
    (Window::from(bytes).is_utf8(isa), (first..bytes.len()).step_by(16).map(at).collect())
}

#[derive(Debug, PartialEq)]
struct Kernels {
    head: [u8; BLOCK],
    masks: [u32; 4],
    is_utf8: bool,
    varint: Option<(u64, u32)>,
    septets: u64,
    parsed: (u64, u32),
    printed: ([u8; 16], u32),
}

/// The bytes or the error from the engine, from a generated type, and from its view or its table.
fn codecs(case: &Case, cpu: Cpu) -> Vec<Result<Vec<u8>, String>> {
    let Case { ty, from, to, ref input, .. } = *case;
    let subject = Subject { options: case.subject.options.cpu(cpu), ..case.subject.clone() };
    let (options, mut message) = (case.options.cpu(cpu), (ty.default)());
    let owned = message.renew(from, input, &options).and_then(|()| message.write(to, &options));
    let borrowed = match from {
        Protobuf => Some((ty.through_view)(input, &options)),
        FlatBuffers => Some(Ok(vec![(ty.in_place)(&mut input.clone(), &options).into()])),
        _ => None,
    };
    let outcomes = [expected(&subject, from, input, to), owned].into_iter().chain(borrowed);
    outcomes.map(|outcome| outcome.map_err(|error| format!("{error:?}"))).collect()
}
