# shellcheck shell=bash
# For ci/qemu and ci/arm64: a guest with a Debian kernel, systemd, cgroup v2 and no network. It sees a /usr and the
# checkout read-only, and WORK/out as /out.
modules=(virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p)

# unpack_kernel WORK ARCHITECTURE [APT OPTION...]: installing the package would touch this machine's boot loader.
unpack_kernel() (
	local module package
	rm -rf "$1/kernel"
	mkdir -p "$1/kernel/modules"
	cd "$1/kernel" || exit
	package=$(apt-cache "${@:3}" depends "linux-image-$2" | awk '/Depends:/ && !found++ { print $2 }')
	apt-get "${@:3}" -o APT::Sandbox::User=root download -qq "$package"
	dpkg-deb --extract ./*.deb package
	for module in "${modules[@]}"; do find package -name "$module.ko" -exec cp {} modules/ \;; done
	mv package/boot/vmlinuz-* vmlinuz
	rm -rf package ./*.deb
)

# pack_initramfs WORK SYSTEM COMMAND...: the guest takes its programs from the root SYSTEM, and runs COMMAND as root.
pack_initramfs() {
	local top=$1/initramfs setting
	rm -rf "$top"
	mkdir -p "$top/etc"
	cp -r "$2/bin/busybox" runner/tests/guest/init "$1/kernel/modules" "$top/"
	for setting in "$2"/etc/{alternatives,ld.so.cache,os-release,python3*} runner/tests/guest/etc/*; do
		[ ! -e "$setting" ] || cp -a "$setting" "$top/etc/"
	done
	printf '%s\n' "${modules[@]}" >"$top/modules/order"
	printf '%q ' exec "${@:3}" >"$top/etc/command"
	(cd "$top" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$1/initramfs.cpio"
}

# boot WORK SYSTEM CONSOLE EMULATOR...: returns the exit code of the command.
boot() {
	local work=$1 system=$2 share=security_model=none,multidevs=remap
	local settings=("console=$3" oops=panic panic=-1 loglevel=1 systemd.{unit=check.service,show_status=no,log_level=err})
	# At fixed addresses, the emulator translates each program once and not at every start.
	settings+=(norandmaps mitigations=off)
	rm -rf "$work/out"
	mkdir "$work/out"
	timeout --foreground 3h "${@:4}" -accel tcg -smp 2 -m 4096 -nic none -nodefaults -display none -serial stdio \
		-no-reboot -kernel "$work/kernel/vmlinuz" -initrd "$work/initramfs.cpio" -append "${settings[*]}" \
		-virtfs "local,path=${system//,/,,}/usr,mount_tag=usr,readonly=on,$share" \
		-virtfs "local,path=${PWD//,/,,},mount_tag=checkout,readonly=on,$share" \
		-virtfs "local,path=${work//,/,,}/out,mount_tag=out,$share" </dev/null
	[ -s "$work/out/exit-code" ] || { echo "The guest stopped before its command had ended." >&2 && return 1; }
	return "$(cat "$work/out/exit-code")"
}
