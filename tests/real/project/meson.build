project('versions', 'cpp', 'cuda')
executable('app', 'versions.cu', dependencies: dependency('cuda', modules: ['cufft', 'cusparse']))
