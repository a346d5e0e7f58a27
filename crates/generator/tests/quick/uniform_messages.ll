target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%struct.0 = type { i64, i32, [2 x i16], <4 x i8>, i8, i8, i16 }

define spir_kernel void @generated(ptr addrspace(1) %results, ptr addrspace(1) align 4 %work, ptr addrspace(1) align 16 %alias, ptr addrspace(1) %input, ptr addrspace(2) noalias align 4 %table, ptr addrspace(1) align 4 %counters, ptr addrspace(3) align 16 %shared, ptr byval([64 x i8]) align 16 %record, i32 %number0, i8 %number1, i64 %number2, float %number3, i16 %number4, <4 x i32> %number5, i32 %number6) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
  %1 = alloca [4 x i8], align 4
  %2 = alloca [24 x i8], align 8
  store %struct.0 zeroinitializer, ptr %2, align 8
  %3 = call i32 @xebec.local_id.x()
  %4 = getelementptr inbounds [64 x i8], ptr addrspace(3) %shared, i32 %3
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align 16 %4, ptr addrspace(1) align 16 %input, i64 64, i1 false)
  %5 = alloca [4 x i8], align 4
  store i32 -1012278356, ptr %5, align 4
  %6 = alloca [4 x i8], align 4
  %7 = getelementptr inbounds i8, ptr addrspace(1) %input, i64 332
  %8 = load i32, ptr addrspace(1) %7, align 4
  store i32 %8, ptr %6, align 4
  %9 = alloca [4 x i8], align 4
  br label %10

10:
  store i32 1, ptr %1, align 4
  br i1 false, label %28, label %11

11:
  br label %12

12:
  %13 = load i32, ptr %1, align 4
  %14 = sub i32 %13, 1
  store i32 %14, ptr %1, align 4
  %15 = icmp sgt i32 %13, 0
  %16 = and i1 true, %15
  br i1 %16, label %12, label %17

17:
  br label %18

18:
  %19 = call i32 @xebec.global_offset.x()
  %20 = trunc i32 %19 to i1
  br i1 %20, label %28, label %21

21:
  br label %22

22:
  %23 = load i32, ptr %1, align 4
  %24 = sub i32 %23, 1
  store i32 %24, ptr %1, align 4
  %25 = icmp sgt i32 %23, 0
  %26 = and i1 true, %25
  br i1 %26, label %18, label %27

27:
  br label %28

28:
  %29 = and i32 481077191, 3
  %30 = sext i32 %29 to i64
  %31 = getelementptr inbounds [8 x i8], ptr addrspace(3) %4, i64 %30
  %32 = load %struct.0, ptr addrspace(3) %31, align 8
  %33 = insertvalue %struct.0 %32, i8 -119, 5
  %34 = extractvalue %struct.0 %33, 4
  %35 = zext i8 %34 to i32
  %36 = load i32, ptr %5, align 4
  %37 = mul i32 %36, 33
  %38 = add i32 %37, %35
  store i32 %38, ptr %5, align 4
  store %struct.0 %33, ptr %2, align 8
  %39 = and i64 4577189342469931940, 3
  %40 = getelementptr inbounds [8 x i8], ptr %record, i64 %39
  store %struct.0 %33, ptr %40, align 8
  %41 = load i32, ptr %1, align 4
  %42 = sub i32 %41, 1
  store i32 %42, ptr %1, align 4
  %43 = icmp sgt i32 %41, 0
  %44 = and i1 false, %43
  br i1 %44, label %22, label %45

45:
  br label %46

46:
  %47 = load i32, ptr %6, align 4
  %48 = and i32 %47, 1
  %49 = icmp eq i32 %48, 0
  %50 = load i32, ptr %1, align 4
  %51 = sub i32 %50, 1
  store i32 %51, ptr %1, align 4
  %52 = icmp sgt i32 %50, 0
  %53 = and i1 %49, %52
  br i1 %53, label %46, label %54

54:
  br label %55

55:
  store i32 2, ptr %9, align 4
  br i1 true, label %61, label %56

56:
  br label %57

57:
  br i1 true, label %59, label %58

58:
  br label %59

59:
  br i1 false, label %61, label %60

60:
  br label %61

61:
  %62 = and i32 1776474876, 15
  %63 = getelementptr inbounds [2 x i8], ptr %record, i32 %62
  %64 = getelementptr inbounds i8, ptr %63, i64 24
  %65 = load i16, ptr %64, align 2
  %66 = zext i16 %65 to i32
  %67 = load i32, ptr %5, align 4
  %68 = mul i32 %67, 33
  %69 = add i32 %68, %66
  store i32 %69, ptr %5, align 4
  br label %70

70:
  %71 = load i32, ptr %5, align 4
  %72 = call i32 @xebec.global_id.x()
  %73 = getelementptr inbounds [4 x i8], ptr addrspace(1) %results, i32 %72
  store i32 %71, ptr addrspace(1) %73, align 4
  ret void
}

declare i32 @xebec.local_id.x()
declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3), ptr addrspace(1), i64, i1)
declare i32 @xebec.global_offset.x()
declare i32 @xebec.global_id.x()
