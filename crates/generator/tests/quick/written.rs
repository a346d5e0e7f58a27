//! Kernels that once failed, or that the generator seldom makes, checked as the generated ones are.

use xebec_generator::{Case, Cuts, Variant, check, generate, reference};
use xebec_ir::interpreter::{Argument, Launch};
use xebec_isa::{TARGETS, TGL};

const LANES: u32 = 8;
const UNSIMPLIFIED: [&str; 3] = ["-xebec-skip=simplify", "", ""];

/// A kernel in which `%mine` points to the work-item's own eight bytes of `%data`. `%x` is the first four.
fn case(parameter: &str, argument: &[u8], body: &str) -> Case {
    let text = format!(
        "@tile = internal addrspace(3) global [8 x i32] undef
         @numbers = private constant [4 x i32] [i32 5, i32 6, i32 7, i32 8]
         @places = private constant [2 x ptr] [ptr getelementptr (i32, ptr @numbers, i64 3), ptr @numbers]
         declare i64 @_Z13get_global_idj(i32)
         define spir_kernel void @generated(ptr addrspace(1) %data, {parameter}) {{
         entry:
           %id = call i64 @_Z13get_global_idj(i32 0)
           %mine = getelementptr i64, ptr addrspace(1) %data, i64 %id
           %x = load i32, ptr addrspace(1) %mine
           {body}
           ret void
         }}"
    );
    let firsts = [0, 1, 2, 3, u32::MAX, 1 << 31, 2.0_f32.to_bits(), 3.0_f32.to_bits()];
    let mut case = generate(0, &Cuts::default());
    (case.module, case.launch) = (xebec_llvm::parse(&text).unwrap(), Launch::new(&[LANES], &[LANES]));
    case.arguments = vec![Argument::words(firsts.map(|x| [x, 0]).as_flattened()), Argument::Value(argument.into())];
    case.kinds.clear();
    case
}

/// The scheduler once counted registers that are kept for varyings as room for early messages.
#[test]
fn uniform_messages_fit_in_a_small_register_file() {
    let mut case = generate(0, &Cuts::default());
    case.module = xebec_llvm::parse(include_str!("uniform_messages.ll")).unwrap();
    case.launch = Launch::new(&[1], &[1]);
    check(&case, Variant { registers: Some(64), ..Variant::plain(32) }).unwrap();
}

#[test]
fn a_double_becomes_one_bit_without_the_simplifier() {
    let body = "%bit = fptosi double %y to i1
                %word = sext i1 %bit to i32
                store i32 %word, ptr addrspace(1) %mine";
    let case = case("double %y", &(-1.5_f64).to_le_bytes(), body);
    assert_eq!(reference(&case, 16).unwrap()[0].to_words()[0], u32::MAX);
    check(&case, Variant { switches: UNSIMPLIFIED, ..Variant::plain(16) }).unwrap();
}

#[test]
fn each_comparison_holds_in_either_order_as_a_branch_and_as_a_number() {
    let integers =
        "eq ne ult ule ugt uge slt sle sgt sge".split(' ').map(|name| (format!("icmp {name} i32"), "2", "%x"));
    let floats = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split(' ');
    let mut body =
        "%f = bitcast i32 %x to float\n %high = getelementptr i32, ptr addrspace(1) %mine, i64 1\n".to_owned();
    let tests = integers.chain(floats.map(|name| (format!("fcmp {name} float"), "2.0", "%f")));
    let tests =
        tests.flat_map(|(test, constant, x)| [format!("{test} {constant}, {x}"), format!("{test} {x}, {constant}")]);
    for (index, test) in tests.enumerate() {
        let (word, bit) = (["%mine", "%high"][index % 2], 1 << (index / 2));
        body += &format!(
            "%test{index} = {test}
             br i1 %test{index}, label %then{index}, label %after{index}
             then{index}:
             %old{index} = atomicrmw xor ptr addrspace(1) {word}, i32 {bit} monotonic
             br label %after{index}
             after{index}:
             %number{index} = zext i1 %test{index} to i32
             %raised{index} = shl i32 %number{index}, {}
             %older{index} = atomicrmw add ptr addrspace(1) {word}, i32 %raised{index} monotonic\n",
            index / 2 + 2
        );
    }
    let case = case("i32 %unused", &[0; 4], &body);
    for switches in [UNSIMPLIFIED, [""; 3]] {
        check(&case, Variant { switches, ..Variant::plain(16) }).unwrap();
    }
}

#[test]
fn the_fields_of_a_packed_parameter_may_start_at_any_byte() {
    let body = "%odd = getelementptr i8, ptr %record, i64 1
                %even = getelementptr i8, ptr %record, i64 6
                %first = load i32, ptr %odd, align 1
                %second = load i32, ptr %even, align 1
                %difference = sub i32 %first, %second
                store i32 %difference, ptr addrspace(1) %mine";
    let bytes = [1, 0x82, 3, 0x94, 5, 6, 0xf7, 18, 0xa9, 100];
    let case = case("ptr byval(<{ i8, i32, i8, i32 }>) align 1 %record", &bytes, body);
    for target in TARGETS {
        check(&case, Variant { target, ..Variant::plain(16) }).unwrap();
    }
}

/// Such an index makes the kernel ask for its buffer's offset, and on TGL the atomic needs a whole address.
#[test]
fn a_wide_atomic_may_have_a_negative_index() {
    let body = "%last = getelementptr i64, ptr addrspace(1) %data, i32 %count
                %back = xor i64 %id, -1
                %other = getelementptr i64, ptr addrspace(1) %last, i64 %back
                %wide = mul i64 %id, 8589934591
                %old = atomicrmw add ptr addrspace(1) %other, i64 %wide monotonic";
    check(&case("i32 %count", &LANES.to_le_bytes(), body), Variant { target: &TGL, ..Variant::plain(16) }).unwrap();
}

#[test]
fn pointers_into_one_object_have_an_order() {
    let mut body = "%array = alloca [8 x i32]\n %sum0 = add i32 0, 0\n".to_owned();
    let objects = [("ptr", "%array"), ("ptr addrspace(3)", "@tile"), ("ptr addrspace(1)", "%data")];
    let tests = objects.iter().flat_map(|object| ["ult", "ule", "ugt", "uge"].map(|predicate| (object, predicate)));
    for (index, ((ty, object), predicate)) in tests.enumerate() {
        body += &format!(
            "%own{index} = getelementptr i32, {ty} {object}, i64 %id
             %fixed{index} = getelementptr i32, {ty} {object}, i32 %middle
             %test{index} = icmp {predicate} {ty} %own{index}, %fixed{index}
             %bit{index} = select i1 %test{index}, i32 {}, i32 0
             %sum{} = or i32 %sum{index}, %bit{index}\n",
            1 << index,
            index + 1
        );
    }
    body += "store i32 %sum12, ptr addrspace(1) %mine";
    check(&case("i32 %middle", &3_u32.to_le_bytes(), &body), Variant::plain(16)).unwrap();
}

#[test]
fn a_store_through_a_hidden_pointer_spoils_a_local_constant() {
    let body = "%slot = alloca ptr addrspace(3)
                %own = getelementptr i32, ptr addrspace(3) @tile, i64 %id
                store i32 7, ptr addrspace(3) %own
                store volatile ptr addrspace(3) %own, ptr %slot
                %hidden = load volatile ptr addrspace(3), ptr %slot
                store i32 %x, ptr addrspace(3) %hidden
                %found = load i32, ptr addrspace(3) %own
                %sum = add i32 %found, %addend
                store i32 %sum, ptr addrspace(1) %mine";
    check(&case("i32 %addend", &[1; 4], body), Variant::plain(16)).unwrap();
}

#[test]
fn a_private_constant_may_point_to_another() {
    let body = "%index = and i32 %x, %mask
                %place = getelementptr ptr, ptr @places, i32 %index
                %pointer = load ptr, ptr %place
                %number = load i32, ptr %pointer
                store i32 %number, ptr addrspace(1) %mine";
    let case = case("i32 %mask", &1_u32.to_le_bytes(), body);
    assert_eq!(reference(&case, 16).unwrap()[0].to_words()[..4], [8, 0, 5, 0]);
    check(&case, Variant::plain(16)).unwrap();
}
