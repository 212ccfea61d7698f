//! Random numbers that never change.
//!
//! A pipeline that scatters from a seed must get the same level from every release, which no library promises. This is
//! SplitMix64, by Steele, Lea and Flood. Each prop gets dice of its own, so none depends on how many were thrown before.

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub(super) struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Other dice, which depend on these and on `key`.
    pub fn branch(mut self, key: u64) -> Self {
        Self(Self(self.throw() ^ key).throw())
    }

    /// From zero, and below one.
    pub fn fraction(&mut self) -> f64 {
        const BITS: u32 = f64::MANTISSA_DIGITS;
        (self.throw() >> (u64::BITS - BITS)) as f64 / (1u64 << BITS) as f64
    }

    /// A number in a range. It has three decimals, to keep files short.
    pub fn between(&mut self, [least, most]: [f32; 2]) -> f32 {
        let exact = f64::from(least) + (f64::from(most) - f64::from(least)) * self.fraction();
        // Adding zero turns a negative zero into a plain one.
        (((exact * 1e3).round() / 1e3) as f32).clamp(least, most) + 0.0
    }

    fn throw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_throws_are_those_of_the_reference_implementation() {
        let mut dice = Dice::new(1_234_567);
        assert_eq!([dice.throw(), dice.throw()], [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]);
    }
}
