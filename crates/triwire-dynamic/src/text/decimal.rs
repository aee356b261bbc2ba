//! Rounds a double to a number of decimal digits.

/// The powers of ten that a double holds exactly.
const POWERS: [u128; 23] = {
    let (mut all, mut at) = ([1; 23], 1);
    while at < all.len() {
        all[at] = 10 * all[at - 1];
        at += 1;
    }
    all
};

/// The number `digits`, of which the last `places` lie after the point.
#[derive(Clone, Copy, Debug)]
pub struct Decimal {
    pub digits: u64,
    pub places: i32,
}

impl Decimal {
    /// The nearest decimal of `precision` digits, at most 17, with ties to even. `size` is finite and above zero.
    #[inline]
    pub fn new(size: f64, precision: i32) -> Self {
        Self::by_integers(size, precision).unwrap_or_else(|| Self::by_text(size, precision))
    }

    /// For the usual sizes, where no step needs more than 128 bits.
    #[inline]
    fn by_integers(size: f64, precision: i32) -> Option<Self> {
        let (mantissa, power) =
            (size.to_bits() & ((1 << 52) - 1) | 1 << 52, (size.to_bits() >> 52) as i32 - 1023);
        let shift = Some(52 - power).filter(|shift| (1..128).contains(shift))?;
        let scaled = |places: i32| Some(POWERS.get(places as usize)? * u128::from(mantissa));
        // 1233 / 4096 is close to log10(2), so this is right or one too many.
        let most = precision - 1 - ((power * 1233) >> 12);
        let places = most - i32::from(scaled(most)? >> shift >= POWERS[precision as usize]);
        let exact = scaled(places)?;
        let digits = (exact + (1 << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift;
        Some(Self { digits: digits as u64, places })
    }

    fn by_text(size: f64, precision: i32) -> Self {
        let text = format!("{size:.*e}", precision as usize - 1);
        let (figures, exponent) = text.split_once('e').expect("the notation is scientific");
        let digits = figures
            .bytes()
            .filter(u8::is_ascii_digit)
            .fold(0, |sum, digit| 10 * sum + u64::from(digit - b'0'));
        Self { digits, places: precision - 1 - exponent.parse::<i32>().expect("an exponent is a number") }
    }

    /// The nearest double, for up to 15 digits.
    #[inline]
    pub fn value(self) -> f64 {
        match POWERS.get(self.places as usize) {
            // This divides by the power of five and then by the power of two. All operands are exact, so it rounds only
            // once.
            Some(&power) => {
                self.digits as f64 / (power >> self.places) as u64 as f64 / f64::from(1 << self.places)
            }
            None => format!("{}e{}", self.digits, -self.places).parse().expect("it is a number"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal;

    #[test]
    fn integers_round_as_the_standard_library_does() {
        let plain = |Decimal { digits, places }| {
            let text = digits.to_string();
            (text.trim_end_matches('0').to_owned(), text.len() as i32 - places)
        };
        let (mut random, mut compared) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let ten = 10f64.powi(random.i32(-20..18));
            // A fraction over a power of two often lies exactly between two decimals, which tests the ties.
            let halves = f64::from(random.u32(1..)) / f64::from(1 << random.u8(..24));
            for size in [(1.0 + 9.0 * random.f64()) * ten, halves, ten, ten.next_down(), ten.next_up()] {
                let precision = [6, 9, 15, 17][random.usize(..4)];
                let Some(quick) = Decimal::by_integers(size, precision) else { continue };
                assert_eq!(plain(quick), plain(Decimal::by_text(size, precision)), "{size:e} to {precision}");
                let read = format!("{size:.*e}", precision as usize - 1).parse();
                assert!(precision > 15 || read == Ok(quick.value()), "{size:e} to {precision}");
                compared += 1;
            }
        }
        assert!(compared > 40_000, "{compared}");
    }
}
