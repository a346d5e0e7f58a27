//! The rules. A row is a [pattern](crate::pattern), and the starts of what it must become: one for each rule that it is
//! there for. A new rule needs a row.

use xebec_ir::Type;

pub struct Table {
    /// With none, the analyses are checked.
    pub passes: &'static [&'static str],
    pub types: &'static [Type],
    pub rows: &'static str,
}

/// A row that is too large to enumerate at 8 bits still is at 4.
const INTEGERS: &[Type] = &[Type::I8, Type::int(4), Type::I32, Type::I64];
const FLOATS: &[Type] = &[Type::F16, Type::F32, Type::F64];
const SIMPLIFY: &[&str] = &["simplify"];

pub const TABLES: &[Table] = &[
    Table { passes: SIMPLIFY, types: INTEGERS, rows: ARITHMETIC },
    Table { passes: SIMPLIFY, types: INTEGERS, rows: DIVISION },
    Table { passes: SIMPLIFY, types: INTEGERS, rows: BITWISE },
    Table { passes: SIMPLIFY, types: INTEGERS, rows: COMPARISONS },
    Table { passes: SIMPLIFY, types: INTEGERS, rows: SELECTS },
    Table { passes: SIMPLIFY, types: &[Type::BOOL], rows: TRUTH },
    Table { passes: SIMPLIFY, types: &[Type::I8], rows: CASTS },
    Table { passes: SIMPLIFY, types: &[Type::I8, Type::I32], rows: NARROWING },
    Table { passes: SIMPLIFY, types: &[Type::I32, Type::I64], rows: WORDS },
    Table { passes: SIMPLIFY, types: &[Type::I8, Type::int(4)], rows: VECTORS_AND_ADDRESSES },
    Table { passes: SIMPLIFY, types: FLOATS, rows: FLOAT },
    Table { passes: SIMPLIFY, types: &[Type::F32], rows: FLOAT_CASTS },
    Table { passes: &["combine-min-max"], types: FLOATS, rows: MIN_MAX },
    Table { passes: &["combine-min-max"], types: &[Type::F32], rows: MIN_MAX_OF_CASTS },
    Table { passes: &["fuse-multiply-add"], types: FLOATS, rows: FUSION },
    Table { passes: &["reassociate"], types: INTEGERS, rows: REASSOCIATION },
    Table { passes: &["widen-odd-integers"], types: &[Type::int(7), Type::BOOL, Type::int(33)], rows: ODD_INTEGERS },
    Table { passes: &["split-wide-integers"], types: &[Type::I64], rows: WIDE_INTEGERS },
    Table { passes: &["pack-bytes"], types: &[Type::I8, Type::I16], rows: PACKING },
    Table { passes: &["lower-addresses"], types: &[Type::I8, Type::int(4), Type::I32], rows: INDICES },
    Table { passes: &[], types: INTEGERS, rows: ANALYSES },
    Table { passes: &[], types: &[Type::I8, Type::int(4), Type::I32], rows: ANALYSES_OF_CASTS },
];

const ARITHMETIC: &str = "
    (ANY* x a) => x, _, (add x _), (sub _ x), (shl x _), (lshr x _)
    (ANY* a x) => x, _, (add x _)
    (ANY* x x) => x, _
    (add* (add* x a) b) => (add x _)
    (add (sub a x) b) => (sub _ x)
    (add (xor x -1) a) => (sub _ x)
    (add* x (sub* 0 y)) => (sub x y)
    (add* (sub* 0 x) y) => (sub y x)
    (add (sub x y) y) => x
    (add y (sub x y)) => x
    (sub* x (sub* 0 y)) => (add
    (sub 0 (select p a b)) => (select p _ _)
    (sub* 0 (sub* x y)) => (sub y x)
    (sub a (add x b)) => (sub _ x)
    (sub x (sub x y)) => y
    (sub (add x y) (add x z)) => (sub y z)
    (sub (add x y) (add z y)) => (sub x z)
    (sub (add x y) (add y z)) => (sub x z)
    (sub (add x y) (add z x)) => (sub y z)
    (sub (add x y) x) => y
    (sub (add x y) y) => x
    (sub (add (add x y) z) (add x y)) => z
    (sub x (add x y)) => (sub _ y)
    (mul x (zext|sext p)) => (select p x _)
    (mul (shl|mul x a) b) => (mul x _)
    (EXTREME (EXTREME x y) x) => (smin x y), (smax x y), (umin x y), (umax x y)
    (EXTREME (EXTREME x a) b) => (smin x _), (smax x _), (umin x _), (umax x _)
    (EXTREME (ashr x a) b) => (ashr x _), _
    (EXTREME (lshr x 1) (or y a)) => (lshr x _), (or y _)
    (COUNT (lshr x a)) => (lshr x _)
    (reversebits (reversebits x)) => x
    (sub (add* x y) (add y x)) => _
    (select p (add* x y) (mul (add y x) 3)) => (select p (add x y) (mul (add x y) _))
";

const DIVISION: &str = "
    (DIV* x a) => (lshr x _), (and x _), (ashr x _), (trunc (lshr (mul, (trunc (sub
    (DIV (and x a) b) => _, (and x _)
    (sdiv (shl x a) 4) => (ashr (shl x _) _)
    (DIV* (lshr x 1) (lshr y 1)) => (udiv, (urem
    (DIV (and x 3) (or y a)) => _, (and x _)
    (DIV* x (shl* 1 y)) => (lshr x y), (and x (add (shl _ y) _))
";

const BITWISE: &str = "
    (and|or|xor (and|or|xor x a) b) => (and x _), (or x _), (xor x _)
    (and (or|xor|add x a) b) => (and x _), _
    (or (and x a) b) => _
    (and|or|xor (and|or|xor x y) y) => (and x y), (or x y), x
    (and|or|xor x (and|or|xor x y)) => (and x y), (or x y), y
    (and x (or x y)) => x
    (or (and x y) y) => y
    (and|or (xor x -1) x) => _
    (and|or (CMP x y) (uge x y)) => _
    (and x (or (xor x -1) y)) => (and x y)
    (or x (and y (xor x -1))) => (or x y)
    (and (add (shl y 2) x) a) => (and x _)
    (and|xor (select p a b) c) => (select p _ _)
    (and|xor (zext|sext p) a) => (select p _ _)
    (and (ashr x a) b) => (lshr x _)
    (or (and x a) (and x b)) => (and x _)
    (xor (ult x y) -1) => (uge x y)
    (xor (CMP x y) a) => (eq x y), (sle x y)
    (rotateleft x (and|add|or y a)) => (rotateleft x y)
    (rotateleft (rotateleft x a) b) => (rotateleft x _)
    (rotateleft (lshr x a) b) => (shl (lshr x _) _)
    (ashr (lshr x 1) y) => (lshr (lshr x _) y)
    (shl|lshr|ashr (shl|lshr|ashr x a) b) => (shl x _), (lshr x _), (ashr x _), _
    (shl|lshr|ashr (or|and|add x a) b) => (shl x _), (lshr x _), (ashr x _)
    (shl (mul x a) b) => (mul x _)
    (shl (lshr|ashr x a) b) => (and x _)
    (shl (lshr|ashr (mul x 12) a) b) => (mul x _)
    (lshr|ashr (shl x a) b) => (and x _), (sext (trunc x))
    (lshr (shl (and x 7) a) b) => (shl (and x _) _)
    (lshr (shl (and x 7) 1) a) => (and x _), (lshr (and x _) _)
";

const COMPARISONS: &str = "
    (CMP x x) => _
    (CMP a x) => (ugt x _), (slt x _)
    (CMP x a) => _, (ult x _), (slt x _), (ugt x _), (sgt x _), (eq x _), (ne x _)
    (CMP (and x a) b) => _, (ne (and x _) _), (eq (and x _) _)
    (CMP (ashr x a) 3) => _
    (CMP (lshr x 1) (or y -8)) => _
    (CMP (select p a b) c) => p, (xor p _)
    (CMP (zext|sext p) a) => p, (xor p _)
    (eq|ne (xor x a) b) => (eq x _), (ne x _)
    (CMP (xor|sub* x y) 0) => (eq x y), (ne x y)
    (eq|ne (and|or (select p a 0) (select q b 0)) 0) => (and p q), (or p q), (xor (and p q) _)
";

const SELECTS: &str = "
    (select p x x) => x
    (select (eq y y) x y) => x
    (select (xor p -1) x y) => (select p y x)
    (select p (select p x y) z) => (select p x z)
    (select p x (select p y z)) => (select p x z)
    (select p a b) => (zext p), (sext p)
    (select (CMP x y) x y) => x, y, (umin x y), (umax x y), (smin x y), (smax x y)
    (select (CMP x y) y x) => x, y, (umin x y), (smax x y)
    (select (CMP x a) x b) => (umin x _), (umax x _), (smin x _), (smax x _)
    (select (CMP x a) b x) => (umin x _), (umax x _), (smin x _), (smax x _)
    (select (CMP x a) x (sub* 0 x)) => (abs x)
    (select (CMP x a) (sub* 0 x) x) => (abs x)
";

const TRUTH: &str = "
    (ANY* x y) => (xor x y), (and x y), (or x y)
    (ANY* x a) => x, _
    (CMP x y) => (xor x y), (xor, (and, (or
    (CMP x a) => x, (xor x _)
    (select x a y) => (or x y), (and y (xor x _))
    (select x y a) => (and x y), (or y (xor x _))
    (select x x y) => (or x y)
    (select x y x) => (and x y)
    (uitofp|sitofp:f32 x) => (select x _ _)
";

const CASTS: &str = "
    (zext|sext:16 (select p a b)) => (select p _ _)
    (trunc:4 (select p a b)) => (select p _ _)
    (trunc:2 (trunc:4 x)) => (trunc x)
    (trunc (zext|sext:32 x)) => x
    (trunc:4 (zext|sext:32 x)) => (trunc x)
    (trunc:16 (zext|sext:32 x)) => (zext x), (sext x)
    (zext|sext:32 (zext:16 x)) => (zext x)
    (zext|sext:32 (sext:16 x)) => (sext x)
    (zext|sext (trunc:4 x)) => (and x _)
    (zext|sext:16 (trunc:4 (lshr|ashr x a))) => (zext (lshr x _)), (sext (ashr x _))
    (sext:16 (and x a)) => (zext (and x _))
    (trunc:4 (and|or|xor|add x a)) => (trunc x)
    (and (sext:16 x) 255) => (zext x)
    (bitcast:16 (bitcast:f16 (zext:16 x))) => (zext x)
";

const NARROWING: &str = "
    (ANY* (zext:64 x) (zext:64 y)) => (zext (add, (zext (mul, (zext (xor, (zext (udiv, (zext (urem, (zext (umax
    (ANY* (sext:64 x) (sext:64 y)) => (sext (smin, (sext (smax
    (ANY* (zext|sext:64 x) a) => (zext (shl, (zext (lshr, (sext (ashr, (zext (and
    (sdiv|srem (sext:64 x) (zext:64 (lshr y 1))) => (sext (sdiv, (sext (srem
    (shl|lshr|ashr (zext|sext:64 x) (and (zext:64 y) 31)) => (zext (lshr, (sext (ashr
    (trunc:32 (ANY* (sext:64 x) (mul (sext:64 y) 4294967297))) => (add, (sub, (mul, (and, (or, (xor
    (trunc:32 (shl (sext:64 x) (and (zext:64 y) a))) => (shl
    (CMP (zext|sext:64 x) (zext|sext:64 y)) => (ult x y), (ule x y), (sge x y), (uge x y), (ugt x y)
    (CMP (zext:64 (lshr x 1)) (sext:64 y)) => (slt, (sgt, (ult
    (CMP (zext|sext:64 x) a) => (ult x _), (slt x _)
    (uitofp|sitofp:f32 (zext|sext:64 x)) => (uitofp x), (sitofp x)
    (fptrunc:f32 (uitofp|sitofp:f64 x)) => (uitofp x), (sitofp x)
";

/// These rules are for 32 and 64 bits alone.
const WORDS: &str = "
    (or|xor|add (shl x a) (lshr x b)) => (rotateleft x _)
    (or|xor|add (shl x (and y last)) (lshr x (and (sub a y) last))) => (rotateleft x y)
    (or|xor|add (lshr x y) (shl x (sub width y))) => (rotateleft x (sub _ y))
    (or (zext (trunc:8 x)) (and x a)) => (and x _)
    (udiv x a) => (zext (ugt x, (lshr (umulhigh x, (lshr (umulhigh (lshr x, (lshr (add (umulhigh
    (udiv (lshr x a) b) => (lshr (mul, (lshr (umulhigh
    (sdiv x a) => (ashr (add x (and, (sub (ashr (smulhigh, (sub (ashr (add x (smulhigh, (sub _ (ashr (add
    (urem|srem x a) => (sub x (mul
";

const VECTORS_AND_ADDRESSES: &str = "
    (extract (build x y) a) => x, y
    (add (extract (build a a) 1) x) => (add x _)
    (extract (insert v x a) 1) => x, (extract v _)
    (extract (insert (build x y) z 1) (and x 1)) => (extract (build x z)
    (ptrtoint:64 (gep:12 (gep:4 (inttoptr (zext:64 x)) a) b)) => (ptrtoint (gep (inttoptr (zext x)) _))
    (ptrtoint:64 (gep:0 (inttoptr (zext:64 x)) y)) => (ptrtoint (inttoptr
    (inttoptr (ptrtoint:64 r)) => r
";

const FLOAT: &str = "
    (fadd|fsub|fmul|fdiv|fmin|fmax* x a) => x, _, (fneg x), (fadd x _), (fmul x _)
    (fadd|fsub|fmul|fdiv|fmin|fmax* a x) => (fneg x), (fadd x _)
    (fadd|fsub|fmul|fdiv|fmin|fmax* x x) => x
    (fadd|fsub|fmul|fdiv* x (fneg y)) => (fadd y x)
    (fadd|fsub|fmul|fdiv* (fneg x) (fneg y)) => (fmul x y), (fdiv x y)
    (fadd|fmul* (fadd|fmul* x a) b) => (fadd x _), (fmul x _)
    (fma* x a y) => (fadd x y), (fsub y x), y
    (fma* a x y) => (fma x _ y)
    (fma* x y a) => (fmul x y)
    (fneg|fabs (fneg x)) => x, (fabs x)
    (fabs (fabs|saturate x)) => (fabs x), (saturate x)
    (fabs (uitofp|sitofp (fptosi:8 x))) => (uitofp
    (floor|ceil|truncate|roundeven (roundeven|truncate|ceil|floor x)) => (floor x), (ceil x), (truncate x)
    (floor|ceil|truncate|roundeven (uitofp|sitofp (fptosi:32 x))) => (uitofp, (sitofp
    (fcmp* a x) => _, (fcmp x _)
    (xor (fcmp* x y) -1) => (fcmp x y)
";

const FLOAT_CASTS: &str = "
    (fpext:f64 (fpext (fptrunc:f16 x))) => (fpext (fptrunc x))
    (fptrunc (fpext:f64 x)) => x
    (fptosi|fptoui:32 (fpext:f64 x)) => (fptosi x), (fptoui x)
    (fptrunc:f16 (select p a b)) => (select p _ _)
    (fcmp* (fpext:f64 x) (fpext:f64 y)) => (fcmp x y)
    (fcmp* (fpext:f64 x) a) => (fcmp x _)
    (fptrunc (fneg|fabs|floor|ceil|truncate|roundeven|saturate (fpext:f64 x))) => (fneg x), (fabs x), (floor x)
    (fptrunc (fadd|fsub|fmul|fdiv|fmin|fmax* (fpext:f64 x) (fpext:f64 y))) => (fadd x y), (fmul x y), (fmin x y)
    (fptrunc (fadd|fsub|fmul|fdiv|fmin|fmax* (fpext:f64 x) a)) => (fadd x _), (fmul x _)
    (fptrunc (fmul* (fpext:f64 x) 0.5)) => (fmul x _)
    (fptrunc (fadd* (fpext:f64 x) (fpext:f64 x))) => (fadd x x)
    (fptrunc (fma* (fpext:f64 x) a (fpext:f64 y))) => (fma x _ y)
    (fptrunc (select* p (fpext:f64 x) a)) => (select p x _)
";

const MIN_MAX: &str = "
    (select* (fcmp* x y) x y) => (fmin x y), (fmax x y)
    (select* (fcmp* x y) y x) => (fmin x y), (fmax x y)
    (select* (fcmp* x a) x a) => (fmin x _), (fmax x _)
    (select* (fcmp* a x) x a) => (fmin _ x), (fmax _ x)
    (fabs|saturate|fneg (select (fcmp x (fmin y 1)) x (fmin y 1))) => (fabs (fmin x, (saturate (fmax x
    (fmin|fmax (select (fcmp x (sitofp (fptosi:8 y))) x (sitofp (fptosi:8 y))) a) => (fmin (fmax x, (fmax (fmin x
    (fmin|fmax* (fmax|fmin* x a) b) => _, (fmin x _), (fmax x _), (saturate x)
    (fmin (fmin* x -0.0) -0.0) => (fmin x _)
    (fmax (fmax* x 0.0) 0.0) => (fmax x _)
    (fmin|fmax* (saturate x) a) => _, (saturate x), (saturate (fmax x _))
    (saturate (fmin|fmax* x a)) => _, (saturate x)
    (fmax (fmin|fmax (fmin* x a) b) c) => (fmax (fmin x _) _), (saturate (fmin x _))
    (fmin (fmin|fmax (fmax* x a) b) c) => (fmin (fmax x _) _), (saturate (fmax x _))
    (fadd x (fmin|fmax a b)) => (fadd x _)
";

const MIN_MAX_OF_CASTS: &str = "
    (select (fcmp* x y) (fptosi|fptoui:32 x) (fptosi|fptoui:32 y)) => (fptosi (fmin x y)), (fptoui (fmax x y))
    (select (fcmp* x a) (fptosi|fptoui:8 x) b) => (fptosi (fmin x _)), (fptoui (fmax x _))
    (select* (fcmp* x a) (fpext:f64 x) b) => (fpext (fmin x _))
    (select* (fcmp* x a) (fptrunc:f16 x) b) => (fptrunc (fmax x _))
    (bitcast (select (fcmp* x y) (bitcast:32 x) (bitcast:32 y))) => (bitcast (bitcast (fmin x y)))
";

const FUSION: &str = "
    (fadd|fsub* (fmul* x y) z) => (fma x y z), (fma x y (fneg z))
    (fadd|fsub* z (fmul* x y)) => (fma x y z), (fma (fneg x) y z)
    (fadd|fsub* (fmul* x y) (fmul* x x)) => (fma x x, (fma x y
";

const REASSOCIATION: &str = "
    (add|and|or|xor* (add|and|or|xor* (add|and|or|xor* x a) y) b) => (add (add x y) _), (xor (xor x y) _)
    (add|and|or|xor (add|and|or|xor x a) (add|and|or|xor y 5)) => (add (add x y) _), (and (and x y) _), (or (or x y) _)
";

const ODD_INTEGERS: &str = "
    (ANY x a) => (trunc (and
    (ANY x y) => (trunc (and (add, (trunc (and (smulhigh, (trunc (and (or (shl
    (CMP x y) => (ult (zext, (slt (shl
    (COUNT x) => (trunc (and (abs, (trunc (and (sub (leadingzeros, (trunc (and (umin, (trunc (and (lshr
    (zext|sext:64 (add x y)) => (zext (and, (sext (ashr
    (uitofp|sitofp:f32 (add x y)) => (uitofp (and, (sitofp (ashr
    (fptoui|fptosi (sitofp:f32 (mul (sext:64 x) 3))) => (trunc (and (umin, (trunc (and (smax
";

const WIDE_INTEGERS: &str = "
    (add|sub|mul|and|or|xor|shl|lshr|ashr|rotateleft|EXTREME x y) => (
    (add|sub|mul|and|or|xor|shl|lshr|ashr|rotateleft|EXTREME x a) => (
    (shl|lshr|ashr|rotateleft x a) => (
    (shl|lshr|ashr|rotateleft x 12) => (
    (shl|lshr|ashr|rotateleft x 32) => (
    (shl|lshr|ashr|rotateleft x 45) => (
    (shl|lshr|ashr (zext|sext (trunc:32 x)) a) => (
    (CMP x y) => (
    (CMP x a) => (
    (CMP x 0) => (
    (CMP (zext|sext (trunc:32 x)) (zext|sext (trunc:32 y))) => (
    (COUNT x) => (
    (mul (zext|sext (trunc:32 x)) (zext|sext (trunc:32 y))) => (
";

const PACKING: &str = "
    (or (shl (zext|sext:32 x) 16) (and (zext|sext:32 (mul y y)) 65535)) => (bitcast (build
    (or (or (shl (zext:32 x) a) (shl (zext:32 y) 8)) (or (shl (zext:32 z) 24) (zext:32 (lshr x 1)))) => (bitcast (build
    (or (shl (zext:32 y) 16) (or (and (lshr (sext:32 x) a) 32768) (and (sext:32 x) 32767))) => (bitcast (build (trunc (sext
";

const INDICES: &str = "
    (ptrtoint:64 (gep:4 r (zext|sext:64 (add|sub|mul|shl|or* x a)))) => (ptrtoint (inttoptr
    (ptrtoint:64 (gep:12 (gep:4 r (zext|sext:64 (add|sub* x y))) y)) => (ptrtoint (inttoptr
    (ptrtoint:64 (gep:4 r (add|sub|mul|and|or|xor|shl* (zext:64 x) (and (sext:64 y) a)))) => (ptrtoint (inttoptr
    (ptrtoint:64 (gep:4 r (shl* (and (zext:64 x) 255) a))) => (ptrtoint (inttoptr
";

/// `(or (and x a) b)` has any known bits at all.
const ANALYSES: &str = "
    (ANY (or (and x a) b) (or (and y c) d))
    (ANY* x a)
    (ANY* a x)
    (ANY* (lshr x 2) (lshr y a))
    (COUNT (or (and x a) b))
    (select p (or (and x a) b) (or (and y c) d))
    (add|sub|or* (shl|mul* x a) 3)
    (lshr|ashr (shl x a) a)
";

const ANALYSES_OF_CASTS: &str = "
    (zext|sext:64 (or (and x a) b))
    (zext|sext:64 (add|sub|mul|shl|or|and* x a))
    (zext|sext:64 (add|sub|or* (and x 5) (shl* y 1)))
    (trunc:3 (ANY x a))
";
