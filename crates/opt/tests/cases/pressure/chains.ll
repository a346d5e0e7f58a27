; print: remat-chains

define i32 @chains(ptr addrspace(1) %p, i32 %x, i32 %y) {
entry:
  %elsewhere = add i32 %x, 9
  br label %body
body:
  %shared = mul i32 %x, %y
  %marked = add i32 %shared, %elsewhere, !remat !{}
  %square = mul i32 %marked, %marked
  %data = xor i32 %marked, 3
  %address = getelementptr i32, ptr addrspace(1) %p, i32 %square
  store i32 %data, ptr addrspace(1) %address
  %loaded = load i32, ptr addrspace(1) %p
  %masked = and i32 %loaded, 7
  %small = icmp ult i32 %masked, %shared
  %other = sub i32 0, %y
  %result = select i1 %small, i32 %other, i32 %x
  ret i32 %result
}

; ---- expected ----
; @chains:
; chain 0 in body: first %marked, last %address, target #5 store
;   %marked, marked
;   %square
;   %address
; chain 1 in body: first %masked, last %small, target %result
;   %masked
;   %small
